// Any conflict in shared memory that the earlier rules have left.
#include "rules/rules.h"

static RaceWording describe(const Check *check, const Conflict *conflict) {
  (void)check;
  Value *const *accesses = conflict->accesses;
  bool is_one_cell = same_value(accesses[0]->operands[0], accesses[1]->operands[0]) &&
                     accesses[0]->block == accesses[1]->block;
  bool is_doubtful = conflict->is_scattered[0] || conflict->is_scattered[1] ||
                     conflict->is_conditional[0] || conflict->is_conditional[1];
  return (RaceWording){is_doubtful ? SEVERITY_WARNING : SEVERITY_ERROR,
                       "with no barrier between; the outcome depends on which runs first",
                       is_one_cell ? "let one thread do it, or use an atomic"
                                   : "put __syncthreads() between the two, where all threads pass",
                       1};
}

void check_shared_race(Check *check) {
  report_conflicts(check, is_in_shared_memory, describe);
}
