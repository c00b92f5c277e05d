// Any conflict in shared memory that the earlier rules have left.
#include "rules/rules.h"

static RaceWording describe(const Check *check, const Conflict *conflict) {
  (void)check;
  return (RaceWording){conflict->is_certain ? SEVERITY_ERROR : SEVERITY_WARNING,
                       "with no barrier between; the outcome depends on which runs first",
                       is_collision(conflict) ? "let one thread do it, or use an atomic" : NULL, 1};
}

void check_shared_race(Check *check) {
  report_conflicts(check, is_in_shared_memory, describe);
}
