// A conflict that stays within a warp, and so was harmless while warps ran in lock step.
#include "rules/rules.h"

static bool matches(const Check *check, const Conflict *conflict) {
  Value *const *accesses = conflict->accesses;
  bool is_exchange = !is_write(accesses[0]) || !is_write(accesses[1]);
  bool is_scattered = conflict->is_scattered[0] || conflict->is_scattered[1];
  // Lanes that update one cell in one statement lose updates in lock step too.
  return conflict->distance == SCOPE_WARP && conflict->barrier &&
         conflict->barrier->scope == SCOPE_WARP &&
         (!is_collision(conflict) || (accesses[0]->access & ACCESS_VOLATILE)) &&
         (is_in_shared_memory(check, conflict) ||
          (is_exchange && !is_scattered && accesses[0]->op != OP_ATOMIC &&
           accesses[1]->op != OP_ATOMIC));
}

static RaceWording describe(const Check *check, const Conflict *conflict) {
  return (RaceWording){
      check->subject->target >= FIRST_INDEPENDENT_TARGET && conflict->is_certain ? SEVERITY_ERROR
                                                                                 : SEVERITY_WARNING,
      "of the same warp, with no __syncwarp between; from sm_70 on, lanes need not run in step",
      NULL, is_write(conflict->accesses[0]) && !is_write(conflict->accesses[1])};
}

void check_implicit_warp_sync(Check *check) {
  report_conflicts(check, matches, describe);
}
