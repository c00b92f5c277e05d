// Any conflict in global memory, with a plain write, that the earlier rules have left.
#include "rules/rules.h"

static bool is_plain_store(const Value *access) {
  return access->op == OP_STORE && access->order == ORDER_WEAK;
}

// Whoever finds something raises it, and the others may look at it to stop early.
static bool is_flag_for_any_writer(const Conflict *conflict, unsigned side) {
  const Value *store = conflict->accesses[side], *other = conflict->accesses[!side];
  return store->op == OP_STORE && conflict->is_conditional[side] && !is_write(other) &&
         other->last_use && !(store->operands[1]->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK));
}

// An address that is data on one side alone meets the other only if the data says so.
static bool matches(const Check *check, const Conflict *conflict) {
  return !is_in_shared_memory(check, conflict) &&
         (is_plain_store(conflict->accesses[0]) || is_plain_store(conflict->accesses[1])) &&
         conflict->is_scattered[0] == conflict->is_scattered[1] &&
         !is_flag_for_any_writer(conflict, 0) && !is_flag_for_any_writer(conflict, 1);
}

static RaceWording describe(const Check *check, const Conflict *conflict) {
  (void)check;
  if (is_collision(conflict))
    return (RaceWording){SEVERITY_WARNING, "with nothing to order them; one of the updates is lost",
                         "use an atomic, or give each thread a cell of its own", 1};
  if (conflict->distance == SCOPE_DEVICE)
    return (RaceWording){SEVERITY_WARNING,
                         "and nothing orders the two blocks; the last to run decides what stays",
                         "move one of the two to another launch, or to a fill before this one", 0};
  return (RaceWording){SEVERITY_WARNING,
                       "with no barrier between; the outcome depends on which runs first", NULL, 1};
}

void check_global_race(Check *check) {
  report_conflicts(check, matches, describe);
}
