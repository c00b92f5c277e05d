// The trial finds an mbarrier whose init is not seen, and groups that share a barrier's number. A
// count that no block can make up needs no trial.
#include "rules/rules.h"

static void check_count(Check *check, const Value *barrier) {
  const LaunchShape *shape = check->subject->shape;
  const Value *count = barrier->operands[BARRIER_COUNT],
              *number = barrier->operands[BARRIER_NUMBER];
  if (!is_constant(count) || barrier->scope != SCOPE_BLOCK || is_in_library_code(barrier->place) ||
      (is_constant(number) && number->number >= CLUSTER_BARRIER_NUMBER))
    return;
  int64_t threads = shape ? (int64_t)shape->block[0] * shape->block[1] * shape->block[2] : 0;
  threads = (threads + WARP_SIZE - 1) / WARP_SIZE * WARP_SIZE;
  bool is_ragged = count->number % WARP_SIZE;
  if (!is_ragged && (!threads || count->number <= threads || barrier->block->controllers.count ||
                     barrier->number == BARRIER_ARRIVE))
    return;
  Finding *finding =
      report(check, is_ragged ? SEVERITY_WARNING : SEVERITY_ERROR, span_of_part(barrier),
             is_ragged ? "this named barrier counts %d threads, which is no whole number of warps"
                       : "this named barrier counts %d threads, more than the block has; it hangs",
             (int)count->number);
  finding->fix = "count all threads of the warps that arrive or sync here";
  add_part(check, finding, barrier);
  add_call_notes(check, finding);
}

void check_barrier_count(Check *check) {
  report_own_conflicts(check);
  EACH_INSTR (each, check->subject->graph)
    if ((*each)->op == OP_BARRIER && (*each)->name && (*each)->operand_count == BARRIER_OPERANDS)
      check_count(check, *each);
}
