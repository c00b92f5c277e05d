// One parse of the device side shows the host's code too. More are needed only where the user's
// code tests its target: one for the host, and one for each group of targets that take other arms.
#include "analyzer/ir/models.h"
#include "analyzer/parse/background.h"
#include "analyzer/passes.h"
#include "common/base/process.h"

#include <string.h>

// Targets that the user's code cannot tell apart.
typedef struct {
  Target highest;
  unsigned lowest;
} TargetGroup;
typedef VEC(TargetGroup) TargetGroups;

enum { USUAL_OLD_TARGET = 60 };

static ParseRequest request_for(const Linter *linter, const char *text, Target target) {
  return (ParseRequest){&linter->request->compilation, text, target, linter->inputs};
}

// `begun` may be NULL.
static const char *finish_parse(Linter *linter, ParseRequest request, BackgroundParse *begun,
                                Unit **unit) {
  linter->summary.parse_seconds -= monotonic_time();
  const char *problem =
      begun ? await_parse(begun, unit) : parse_unit(linter->arena, &request, unit);
  linter->summary.parse_seconds += monotonic_time();
  linter->summary.errors += problem ? 0 : (*unit)->errors;
  return problem;
}

// Where no target is stated, an open test is taken to ask only whether warps run in lock step.
static bool take_same_arms(const TargetTests *tests, Target a, Target b, bool are_stated) {
  if (a.suffix != b.suffix)
    return false;
  if (a.number != b.number && (a.suffix || (tests->are_open && are_stated)))
    return false;
  bool is_same = !tests->are_open ||
                 (a.number < FIRST_INDEPENDENT_TARGET) == (b.number < FIRST_INDEPENDENT_TARGET);
  EACH (cut, tests->cuts)
    is_same &= (a.number * 10 < *cut) == (b.number * 10 < *cut);
  return is_same;
}

static TargetGroups group_targets(const Linter *linter, const TargetTests *tests) {
  static Target common[] = {
      {USUAL_OLD_TARGET, 0}, {75, 0}, {80, 0}, {86, 0}, {89, 0}, {90, 0}, {100, 0}, {120, 0}};
  Targets stated = linter->request->compilation.flags.targets;
  Targets targets = stated.count ? stated : (Targets){common, COUNT_OF(common), 0};
  TargetGroups groups = {0};
  EACH (target, targets) {
    size_t at = 0;
    while (at < groups.count &&
           !take_same_arms(tests, groups.items[at].highest, *target, stated.count))
      at++;
    if (at == groups.count)
      PUSH(linter->arena, groups, (TargetGroup){*target, target->number});
    TargetGroup *group = &groups.items[at];
    group->highest = outranks(*target, group->highest) ? *target : group->highest;
    group->lowest = target->number < group->lowest ? target->number : group->lowest;
  }
  return groups;
}

// Code may not compile for a target that nobody asked for, as libcu++'s semaphores for an old one.
static void check_other_target(Linter *linter, const char *text, TargetGroup group,
                               const Unit *usual) {
  bool is_stated = linter->request->compilation.flags.targets.count;
  Unit *unit = NULL;
  const char *problem = finish_parse(linter, request_for(linter, text, group.highest), NULL, &unit);
  const char *loss = problem ? problem : unit->loss;
  if (loss && is_stated)
    record_loss(linter, usual->loss
                            ? usual->loss
                            : arena_printf(linter->arena, "for sm_%s: %s",
                                           target_digits(linter->arena, group.highest), loss));
  if (problem)
    return;
  if (is_stated || !loss || (usual->loss && unit->errors <= usual->errors))
    check_unit(linter, unit, SIDE_DEVICE, group.lowest);
  close_unit(unit);
}

static const char *check_each_side(Linter *linter, const char *text, Target target, Unit *device,
                                   BackgroundParse *host_parse) {
  const SourceFlags *flags = &linter->request->compilation.flags;
  Unit *host = NULL;
  const char *problem =
      finish_parse(linter, request_for(linter, text, (Target){0}), host_parse, &host);
  if (problem)
    return problem;
  check_unit(linter, host, SIDE_HOST, flags->lowest_target);
  close_unit(host);
  TargetGroups groups = group_targets(linter, &device->target_tests);
  EACH (group, groups) {
    group->lowest = flags->targets.count || group->lowest != USUAL_OLD_TARGET ? group->lowest : 0;
    if (take_same_arms(&device->target_tests, group->highest, target, flags->targets.count))
      check_unit(linter, device, SIDE_DEVICE, group->lowest);
    else if (!is_out_of_time(linter))
      check_other_target(linter, text, *group, device);
  }
  return NULL;
}

static const char *check_source(Linter *linter) {
  const Compilation *compilation = &linter->request->compilation;
  Target target = compilation->target.number >= FIRST_INDEPENDENT_TARGET
                      ? compilation->target
                      : (Target){USUAL_TARGET, 0};
  const Source *source = source_at(compilation->sources, compilation->path);
  const char *text = source->text, *problem = source->problem;
  if (problem)
    return problem;
  BackgroundParse *host_parse =
      linter->request->parses_sides_at_once
          ? start_parse(linter->arena, request_for(linter, text, (Target){0}))
          : NULL;
  Unit *unit = NULL, *unwanted = NULL;
  problem = finish_parse(linter, request_for(linter, text, target), NULL, &unit);
  if (host_parse && (problem || !unit->tests_architecture) && !await_parse(host_parse, &unwanted))
    close_unit(unwanted);
  if (problem)
    return problem;
  if (unit->tests_architecture)
    problem = check_each_side(linter, text, target, unit, host_parse);
  else
    check_unit(linter, unit, SIDE_HOST | SIDE_DEVICE, compilation->flags.lowest_target);
  close_unit(unit);
  return problem;
}

FileSummary analyse_source(Arena *arena, const LintRequest *request, Inputs *inputs,
                           Reviewer *review) {
  Linter linter = {.arena = arena,
                   .request = request,
                   .inputs = inputs,
                   .review = review,
                   .began = monotonic_time(),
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
