// One side of a conflict takes care, by a lock or an atomic, and the other does not.
#include "rules/rules.h"

static bool is_careful(const Conflict *conflict, unsigned side) {
  return conflict->is_locked[side] || is_atomic_access(conflict->accesses[side]);
}

// Graph algorithms read freely what they lower atomically elsewhere, and mean to.
static bool matches(const Check *check, const Conflict *conflict) {
  if (conflict->is_locked[0] || conflict->is_locked[1])
    return !conflict->has_barrier_between;
  unsigned bare = is_careful(conflict, 0);
  bool is_scattered = conflict->is_scattered[0] || conflict->is_scattered[1];
  return is_careful(conflict, !bare) && !is_careful(conflict, bare) &&
         !conflict->has_barrier_between && !is_in_shared_memory(check, conflict) &&
         (!is_scattered || (is_write(conflict->accesses[bare]) && !conflict->is_scattered[bare] &&
                            !conflict->is_conditional[bare]));
}

static RaceWording describe(const Check *check, const Conflict *conflict) {
  (void)check;
  if (conflict->is_locked[0] && conflict->is_locked[1])
    return (RaceWording){SEVERITY_ERROR, "which hold different locks; updates may be lost",
                         "guard it by one lock everywhere", 0};
  if (conflict->is_locked[0] || conflict->is_locked[1])
    return (RaceWording){SEVERITY_ERROR,
                         "and only the second holds the lock; updates may be lost or half seen",
                         "take the lock here too", conflict->is_locked[0]};
  return (RaceWording){
      SEVERITY_WARNING,
      "with nothing to order the two; the atomic does not guard against this access",
      "make this access atomic too, or move it to another launch", is_careful(conflict, 0)};
}

void check_mixed_access(Check *check) {
  report_conflicts(check, matches, describe);
}
