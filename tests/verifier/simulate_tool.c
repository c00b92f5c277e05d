// Usage: simulate_tool FINDINGS.json races|hang-probes|log-probes PROGRAM [ARGUMENT...]
// Simulates a program that is already built, and prints what was seen as JSON. With probes, each
// module is first rewritten as the GPU back end would.
#include "common/report/json.h"
#include "verifier/gpu/rewrite/logger.h"
#include "verifier/gpu/rewrite/logging.h"
#include "verifier/gpu/rewrite/probes.h"
#include "verifier/sim/simulate.h"

#include <string.h>
#include <sys/prctl.h>

enum { ALLOWANCE = 14 };

static WatchPlan *plan_of(Machine *machine, const char *ptx) {
  WatchPlan *plan = NULL;
  plan_module(machine->arena, ptx, machine->report, &plan);
  for (size_t i = 0; i < plan->waits.count; i++)
    plan->waits.items[i]->slot = i;
  return plan;
}

static const char *with_hang_probes(Machine *machine, const char *ptx) {
  Placement placement = {allocate(machine, sizeof(Signals), true), 1, SCHEDULE_NATIVE};
  return add_probes(machine->arena, plan_of(machine, ptx), placement);
}

static const char *with_log_probes(Machine *machine, const char *ptx) {
  Arena *arena = machine->arena;
  Watchlist list = choose_probes(arena, plan_of(machine, ptx), true, NEW(arena, Probes));
  const char *text =
      add_logging(arena, &list, (LogPlacement){allocate(machine, sizeof(Log), true), 1, true});
  uint64_t state = allocate(machine, sizeof(LogState), false);
  ((LogState *)(machine->memory.bytes + (state - machine->memory.base)))->allowance = ALLOWANCE;
  const char *end = strstr(text, LOG_POINTER_SYMBOL ";") + strlen(LOG_POINTER_SYMBOL);
  return arena_printf(arena, "%.*s = %llu%s", (int)(end - text), text, (unsigned long long)state,
                      end);
}

static const char *run(Arena *arena, int count, char **words) {
  Report report = {0};
  Observation seen;
  bool logs = !strcmp(words[2], "races");
  RunRequest request = {
      .report = &report, .watch_all = logs, .logs = logs, .seed = 1, .timeout = 240};
  for (int i = 3; i < count; i++)
    PUSH(arena, request.command, words[i]);
  const char *problem = read_report(arena, words[1], &report);
  ModuleFilter *filter = logs                             ? NULL
                         : strcmp(words[2], "log-probes") ? with_hang_probes
                                                          : with_log_probes;
  problem = problem ? problem : simulate(arena, &request, filter, &seen);
  if (problem)
    return problem;
  unsigned races = 0;
  EACH (race, seen.races)
    races += !race->race.is_doubtful;
  printf("{\"exit\": %d, \"races\": %u, \"instructions\": %llu}\n",
         seen.ending == ENDING_EXIT ? seen.status : -1, races,
         (unsigned long long)seen.instructions);
  return seen.trouble;
}

int main(int count, char **words) {
  Arena arena = {0};
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const char *problem = count > 3 ? run(&arena, count, words) : "wrong arguments";
  if (problem)
    fprintf(stderr, "%s\n", problem);
  arena_free(&arena);
  return problem != NULL;
}
