// A libFuzzer target: a module image goes through the whole rewriter, under the sanitizers.
#include "verifier/build/fatbin.h"
#include "verifier/gpu/rewrite/logging.h"
#include "verifier/gpu/rewrite/probes.h"

static void rewrite(Arena *arena, const char *text) {
  Report report = {0};
  PUSH(arena, report.findings, (Finding){.rule = "plain-poll", .at = {"waits.cu", 1, 1, 50, 1}});
  WatchPlan *plan = NULL;
  if (plan_module(arena, text, &report, &plan))
    return;
  for (size_t i = 0; i < plan->waits.count; i++) {
    plan->waits.items[i]->slot = i;
    loop_place(plan->waits.items[i]);
  }
  add_probes(arena, plan, (Placement){0, 1, SCHEDULE_LOCKSTEP});
  Watchlist list = choose_probes(arena, plan, true, NEW(arena, Probes));
  add_logging(arena, &list, (LogPlacement){0, 1, false});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  Arena arena = {0};
  const char *text = NULL;
  PtxFunction body;
  if (!extract_ptx(&arena, (const char *)bytes, size, 90, &text) && text) {
    ptx_parse_inline(&arena, text, &body);
    rewrite(&arena, text);
  }
  arena_free(&arena);
  return 0;
}
