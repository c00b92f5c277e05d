// Usage: rewrite_tool FINDINGS.json MODULE native|lockstep|log|log-all|marker
// Prints the module's PTX with probes, and on stderr a line for each loop, or for each probe of a
// log.
#include "common/base/files.h"
#include "common/report/json.h"
#include "verifier/build/fatbin.h"
#include "verifier/gpu/rewrite/logger.h"
#include "verifier/gpu/rewrite/logging.h"
#include "verifier/gpu/rewrite/probes.h"
#include "verifier/watch/symptoms.h"

static const char *kind_of(const Waiting *waiting) {
  if (waiting->advances)
    return "computes";
  return is_endless(waiting) ? "endless" : "waits";
}

static void print_loops(Arena *arena, const WatchPlan *plan) {
  for (size_t i = 0; i < plan->ptx.functions.count; i++) {
    for (size_t j = 0; j < plan->functions[i].flow.loops.count; j++) {
      const PlannedLoop *loop = &plan->functions[i].loops[j];
      fprintf(stderr, "%s %s%s\n", kernel_name(arena, plan->ptx.functions.items[i].name),
              kind_of(&loop->loop->waiting), loop->findings.count ? " flagged" : "");
    }
  }
}

static void print_logging(Arena *arena, WatchPlan *plan, bool watch_all) {
  static const char *const actions[] = {"read",  "write",  "update", "result",
                                        "fence", "arrive", "depart", "unknown"};
  Probes probes = {0};
  Watchlist list = choose_probes(arena, plan, watch_all, &probes);
  fputs(add_logging(arena, &list, (LogPlacement){UINT64_C(1) << 40, 1, true}), stdout);
  for (size_t i = FIRST_PROBE; i < probes.count; i++) {
    const Probe *probe = probes.items[i];
    const PtxFunction *function = &plan->ptx.functions.items[probe->function];
    unsigned roles = probe->operation.roles;
    fprintf(
        stderr, "%s %s%s%s%s%s%s\n", kernel_name(arena, function->name),
        probe->operation.action < COUNT_OF(actions) ? actions[probe->operation.action]
                                                    : "asynchronous",
        list.statements[probe->function][probe->statement - function->statements.items].treatment ==
                LOG_SAMPLE
            ? " sampled"
            : "",
        roles & ROLE_DATA ? " data" : "", roles & ROLE_ACQUIRE ? " acquire" : "",
        roles & ROLE_RELEASE ? " release" : "", probe->is_stand_in ? " stand-in" : "");
  }
}

static const char *rewrite(Arena *arena, char **words) {
  Report report = {0};
  size_t size = 0;
  const char *text = NULL, *image = read_file(arena, words[1], &size);
  WatchPlan *plan = NULL;
  const char *problem = image ? read_report(arena, words[0], &report) : "no such module";
  problem = problem ? problem : extract_ptx(arena, image, size, 90, &text);
  if (problem || !text)
    return problem ? problem : "no PTX";
  problem = plan_module(arena, text, &report, &plan);
  if (problem)
    return problem;
  for (size_t i = 0; i < plan->waits.count; i++)
    plan->waits.items[i]->slot = i;
  EACH (kernel, plan->kernels)
    kernel->registers = 32;
  if (!strcmp(words[2], "marker")) {
    fputs(marker_module(arena, UINT64_C(1) << 40), stdout);
    return NULL;
  }
  if (!strncmp(words[2], "log", strlen("log"))) {
    print_logging(arena, plan, !strcmp(words[2], "log-all"));
    return NULL;
  }
  Schedule schedule = strcmp(words[2], "lockstep") ? SCHEDULE_NATIVE : SCHEDULE_LOCKSTEP;
  fputs(add_probes(arena, plan, (Placement){UINT64_C(1) << 40, 1, schedule}), stdout);
  print_loops(arena, plan);
  return NULL;
}

int main(int count, char **words) {
  Arena arena = {0};
  const char *problem = count == 4 ? rewrite(&arena, words + 1) : "wrong arguments";
  if (problem)
    fprintf(stderr, "%s\n", problem);
  arena_free(&arena);
  return problem != NULL;
}
