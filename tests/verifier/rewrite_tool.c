// Usage: rewrite_tool FINDINGS.json MODULE native|lockstep
// Prints the module's PTX with probes, and on stderr a line for each loop.
#include "common/files.h"
#include "common/report.h"
#include "verifier/fatbin.h"
#include "verifier/rewrite/probes.h"
#include "verifier/rules.h"

static const char *kind_of(const Waiting *waiting) {
  if (waiting->advances)
    return "computes";
  return is_endless(waiting) ? "endless" : "waits";
}

static void print_loops(Arena *arena, const Plan *plan) {
  for (size_t i = 0; i < plan->ptx.functions.count; i++) {
    for (size_t j = 0; j < plan->functions[i].flow.loops.count; j++) {
      const PlannedLoop *loop = &plan->functions[i].loops[j];
      fprintf(stderr, "%s %s%s\n", kernel_name(arena, plan->ptx.functions.items[i].name),
              kind_of(&loop->loop->waiting), loop->findings.count ? " flagged" : "");
    }
  }
}

static const char *rewrite(Arena *arena, char **words) {
  Report report = {0};
  size_t size = 0;
  const char *text = NULL, *image = read_file(arena, words[1], &size);
  Plan *plan = NULL;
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
