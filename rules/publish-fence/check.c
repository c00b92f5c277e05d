// A signal that can overtake the data that it announces.
#include "rules/rules.h"

static void report_missing_fence(Check *check, const Handoff *handoff) {
  const char *fence = fence_for(handoff->scope);
  bool is_plain = handoff->data->order == ORDER_WEAK;
  Finding *finding =
      report(check, is_plain ? SEVERITY_ERROR : SEVERITY_WARNING, span_for(handoff->signal->place),
             "%s announces %s to %s with no fence between them; the reader may see the signal and "
             "stale data",
             quoted_name(check, handoff->signal), quoted_name(check, handoff->data),
             handoff->scope == SCOPE_SYSTEM  ? "the host"
             : handoff->scope == SCOPE_BLOCK ? "other threads"
                                             : "other blocks");
  finding->fix = arena_printf(check->arena, "put %s before the signal", fence);
  if (!handoff->reader || !(handoff->reader->access & ACCESS_NON_COHERENT))
    propose_edit(check, (EditIntent){INSERT_BEFORE, user_place(handoff->signal->place),
                                     handoff->data->place,
                                     .text = arena_printf(check->arena, "%s;", fence)});
  add_handoff_places(check, finding, handoff);
}

static void report_early_signal(Check *check, const Handoff *handoff) {
  Finding *finding =
      report(check, SEVERITY_WARNING, span_for(handoff->signal->place),
             "%s is set before %s is written; the reader may see the signal and stale data",
             quoted_name(check, handoff->signal), quoted_name(check, handoff->data));
  finding->fix = arena_printf(check->arena, "write the data first, then %s, then the signal",
                              fence_for(handoff->scope));
  add_handoff_places(check, finding, handoff);
}

static void report_missing_barrier(Check *check, const Handoff *handoff) {
  Finding *finding = report(check, SEVERITY_WARNING, span_for(handoff->signal->place),
                            "one thread sets %s for its group with no barrier before it, while the "
                            "others may not have written %s yet",
                            quoted_name(check, handoff->signal), quoted_name(check, handoff->data));
  finding->fix = "let the group meet at __syncthreads() or __syncwarp() before the signal";
  add_handoff_places(check, finding, handoff);
}

static void report_unfenced_reader(Check *check, const Handoff *handoff) {
  Finding *finding = report(check, SEVERITY_NOTE, span_for(handoff->reader->place),
                            "%s is read with no fence after the signal was seen; that works on "
                            "today's GPUs, but the memory model does not promise it",
                            quoted_name(check, handoff->reader));
  finding->fix =
      arena_printf(check->arena, "put %s after the signal is seen", fence_for(handoff->scope));
  add_handoff_places(check, finding, handoff);
}

void check_publish_fence(Check *check) {
  Handoffs handoffs = find_faulty_handoffs(check->subject);
  EACH (handoff, handoffs) {
    if (handoff->fault == HANDOFF_LACKS_FENCE)
      report_missing_fence(check, handoff);
    else if (handoff->fault == HANDOFF_COMES_EARLY)
      report_early_signal(check, handoff);
    else if (handoff->fault == HANDOFF_LACKS_BARRIER)
      report_missing_barrier(check, handoff);
    else if (handoff->fault == HANDOFF_LACKS_READER_FENCE)
      report_unfenced_reader(check, handoff);
  }
}
