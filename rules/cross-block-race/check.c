// A read of what another block writes. Blocks run in any order, and __syncthreads joins only one.
#include "rules/rules.h"

// An index that is data may keep blocks apart, unless a barrier shows that they were meant to meet.
static bool matches(const Check *check, const Conflict *conflict) {
  (void)check;
  Value *const *accesses = conflict->accesses;
  return conflict->distance == SCOPE_DEVICE &&
         (accesses[0]->op != OP_STORE || accesses[1]->op != OP_STORE) &&
         (conflict->has_barrier_between ||
          (!conflict->is_scattered[0] && !conflict->is_scattered[1]));
}

static RaceWording describe(const Check *check, const Conflict *conflict) {
  (void)check;
  return (RaceWording){
      SEVERITY_WARNING,
      conflict->has_barrier_between
          ? "but __syncthreads joins only the threads of one block; the outcome depends on the "
            "order of the blocks"
          : "and nothing orders the two blocks; the outcome depends on which runs first",
      "split the kernel between the two, write to another array, or sync the grid in a cooperative "
      "launch",
      conflict->accesses[0]->op == OP_STORE || conflict->accesses[1]->op == OP_LOAD};
}

void check_cross_block_race(Check *check) {
  report_conflicts(check, matches, describe);
}
