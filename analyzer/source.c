// One parse of the device side shows the host's code too. More are needed only where the user's
// code tests __CUDA_ARCH__: one for the host, and one for a GPU whose warps run in lock step.
#include "analyzer/ir/models.h"
#include "analyzer/passes.h"
#include "common/base/process.h"

#include <string.h>

enum { USUAL_OLD_TARGET = 60 };

static const char *parse_for(Linter *linter, const char *text, unsigned architecture, Unit **unit) {
  ParseRequest request = {&linter->request->compilation, text, architecture, linter->inputs};
  linter->summary.parse_seconds -= monotonic_time();
  const char *problem = parse_unit(linter->arena, &request, unit);
  linter->summary.parse_seconds += monotonic_time();
  linter->summary.errors += problem ? 0 : (*unit)->errors;
  return problem;
}

// False if the code does not compile for such a GPU, as with libcu++'s semaphores.
static bool check_old_target(Linter *linter, const char *text) {
  unsigned lowest = linter->request->compilation.flags.lowest_target;
  Unit *unit = NULL;
  if (parse_for(linter, text, lowest ? lowest : USUAL_OLD_TARGET, &unit))
    return false;
  bool compiles = !unit->loss;
  if (compiles)
    check_unit(linter, unit, SIDE_DEVICE, lowest);
  close_unit(unit);
  return compiles;
}

static const char *check_each_side(Linter *linter, const char *text, Unit *device) {
  const SourceFlags *flags = &linter->request->compilation.flags;
  Unit *host = NULL;
  const char *problem = parse_for(linter, text, 0, &host);
  if (problem)
    return problem;
  check_unit(linter, host, SIDE_HOST, flags->lowest_target);
  close_unit(host);
  bool has_old = flags->lowest_target < FIRST_INDEPENDENT_TARGET && check_old_target(linter, text);
  if (!has_old || !flags->highest_target || flags->highest_target >= FIRST_INDEPENDENT_TARGET)
    check_unit(linter, device, SIDE_DEVICE,
               has_old ? FIRST_INDEPENDENT_TARGET : flags->lowest_target);
  return NULL;
}

static const char *check_source(Linter *linter) {
  const SourceFlags *flags = &linter->request->compilation.flags;
  unsigned target = linter->request->compilation.target.number;
  const Source *source =
      source_at(linter->request->compilation.sources, linter->request->compilation.path);
  const char *text = source->text, *problem = source->problem;
  Unit *unit = NULL;
  if (!problem)
    problem =
        parse_for(linter, text, target >= FIRST_INDEPENDENT_TARGET ? target : USUAL_TARGET, &unit);
  if (problem)
    return problem;
  if (unit->tests_architecture)
    problem = check_each_side(linter, text, unit);
  else
    check_unit(linter, unit, SIDE_HOST | SIDE_DEVICE, flags->lowest_target);
  close_unit(unit);
  return problem;
}

FileSummary analyse_source(Arena *arena, const LintRequest *request, Inputs *inputs,
                           RuleSet rules) {
  Linter linter = {.arena = arena,
                   .request = request,
                   .inputs = inputs,
                   .rules = rules,
                   .summary.file = {.file = request->compilation.path,
                                    .target = request->compilation.flags.lowest_target}};
  load_models(request->primitives);
  EACH (launch, request->foreign_launches)
    PUSH(arena, linter.launches, *launch);
  const char *problem = check_source(&linter);
  if (problem) {
    linter.summary.file.status = FILE_FAILED;
    linter.summary.file.reason = problem;
  }
  EACH (launch, linter.launches)
    if (!map_get(&linter.defined_kernels, launch->link_name, strlen(launch->link_name)))
      PUSH(arena, linter.summary.open_launches, *launch);
  return linter.summary;
}
