// An atomic that meets a thread beyond its scope, or a fence that stops short of a signal's reader.
#include "rules/rules.h"

static bool falls_short(const Conflict *conflict, unsigned side) {
  const Value *access = conflict->accesses[side];
  return is_atomic_access(access) && access->scope < conflict->distance &&
         access->scope != SCOPE_CLUSTER;
}

static bool matches(const Check *check, const Conflict *conflict) {
  (void)check;
  return conflict->accesses[0]->order != ORDER_WEAK && conflict->accesses[1]->order != ORDER_WEAK &&
         (falls_short(conflict, 0) || falls_short(conflict, 1));
}

static RaceWording describe(const Check *check, const Conflict *conflict) {
  unsigned chief = !falls_short(conflict, 0);
  return (RaceWording){
      SEVERITY_ERROR,
      arena_printf(check->arena,
                   "but this operation is atomic only within its %s; updates may be lost",
                   conflict->accesses[chief]->scope == SCOPE_THREAD ? "thread" : "block"),
      conflict->distance == SCOPE_DEVICE
          ? "use device scope: no _block suffix, or cuda::thread_scope_device"
          : "use cuda::thread_scope_block",
      chief};
}

static void report_narrow_fence(Check *check, const Handoff *handoff) {
  const Value *fence = handoff->narrow_fence;
  Finding *finding = report(
      check, SEVERITY_ERROR, span_for(fence->place),
      "this orders %s before %s only within the %s, but %s reads them; it may see stale data",
      quoted_name(check, handoff->data), quoted_name(check, handoff->signal),
      fence->scope == SCOPE_DEVICE ? "GPU" : "block",
      handoff->scope == SCOPE_SYSTEM ? "the host" : "another block");
  const char *wider = fence_for(handoff->scope);
  finding->fix = arena_printf(check->arena, "widen its scope to that of %s", wider);
  propose_edit(check, (EditIntent){REPLACE_CALL, fence->place, .text = wider,
                                   .callee = fence->scope == SCOPE_DEVICE ? "__threadfence"
                                                                          : "__threadfence_block"});
  add_handoff_places(check, finding, handoff);
}

void check_narrow_scope(Check *check) {
  Handoffs handoffs = find_faulty_handoffs(check->subject);
  EACH (handoff, handoffs)
    if (handoff->fault == HANDOFF_HAS_NARROW_FENCE)
      report_narrow_fence(check, handoff);
  report_conflicts(check, matches, describe);
}
