#include "analyzer/passes.h"

#include "analyzer/coverage.h"
#include "analyzer/facts/handoffs.h"
#include "analyzer/facts/sharing.h"
#include "analyzer/host/hazards.h"
#include "analyzer/parse/edits.h"
#include "analyzer/scenarios/arguments.h"
#include "analyzer/trial/trial.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "common/report/coverage.h"

#include <stdlib.h>
#include <string.h>

// Past this many shapes of one kernel's launches, the rest are checked as one of unknown shape.
enum { MOST_SHAPES = 64, MOST_SCENARIOS = 3 };
// Past this many of a kernel's instantiations and shapes, the trials run less of each loop.
enum { THOROUGH_TRIALS = 4 };
// The Budget of one expansion, which lasts about a second.
enum { MOST_STEPS = 400000000 };

typedef enum { TO_SURVEY = 1, TO_JUDGE = 2 } Aim;

typedef struct {
  Function *function;
  Side side;
} Root;

typedef struct {
  Linter *linter;
  Unit *unit;
  unsigned sides, target;
  VEC(Root) queue;
  size_t done;
  Map locked_writes, traffic_by_kernel;
  Waiters waiters;
  Functions kernels; // Those to check again, once for each shape of launch.
} Pass;

void record_loss(Linter *linter, const char *reason) {
  FileResult *file = &linter->summary.file;
  if (reason && file->status == FILE_COMPLETE) {
    file->status = FILE_PARTIAL;
    file->reason = reason;
  }
}

bool is_out_of_time(Linter *linter) {
  double limit = linter->request->time_limit;
  if (limit <= 0 || monotonic_time() - linter->began < limit)
    return false;
  if (linter->inputs)
    linter->inputs->is_unsettled = true;
  record_loss(linter,
              arena_printf(linter->arena, "the analysis passed its --time-limit of %g s", limit));
  return true;
}

static Kernel *kernel_entry(Linter *linter, const Function *function) {
  size_t **index = (size_t **)map_slot(linter->arena, &linter->defined_kernels, function->link_name,
                                       strlen(function->link_name));
  FileResult *file = &linter->summary.file;
  if (!*index) {
    *(*index = NEW(linter->arena, size_t)) = file->kernels.count;
    Kernel kernel = {function->name, function->spelling, function->at, .has_coverage = true};
    EACH (parameter, function->parameters)
      PUSH(linter->arena, kernel.parameters, *parameter);
    PUSH(linter->arena, file->kernels, kernel);
  }
  return &file->kernels.items[**index];
}

static void keep_coverage(Linter *linter, const Function *root, const Coverage *coverage) {
  EACH (gap, coverage->gaps)
    if (gap_kinds[gap->kind].makes_file_partial)
      record_loss(linter, arena_printf(linter->arena, "%s:%u:%u: '%s' was not analysed in full: %s",
                                       gap->at.file, gap->at.line, gap->at.column, root->name,
                                       gap->message));
  if (root->is_kernel)
    merge_coverage(linter->arena, &kernel_entry(linter, root)->coverage, coverage);
}

static void keep_scenario(Linter *linter, const Subject *subject) {
  Scenarios *launches = &kernel_entry(linter, subject->root)->launches;
  if (launches->count == MOST_SCENARIOS)
    return;
  Scenario scenario = write_scenario(linter->arena, subject, subject->trial->block);
  scenario.suits_several_warps |= subject->trial->suits_several_warps;
  if (scenario.spelling)
    PUSH(linter->arena, *launches, scenario);
}

// Atomics and waits may order a kernel with another, so what they touch is left out.
static ForeignKernel describe_for_others(const Subject *subject, const Map *traffic_by_kernel) {
  const char *name = subject->root->link_name;
  const KernelTraffic *traffic = map_get(traffic_by_kernel, name, strlen(name));
  uint32_t kept = subject->waits.count ? 0 : traffic->from_the_start;
  return (ForeignKernel){name, traffic->reads & kept, traffic->writes & kept};
}

// What is learned from each root before any kernel is judged.
static void survey(Pass *pass, Subject *subject) {
  Linter *linter = pass->linter;
  Function *function = subject->root;
  if (linter->request->prints_ir) {
    const char *kind = function->is_kernel          ? "kernel"
                       : subject->side == SIDE_HOST ? "host"
                                                    : "device";
    print_graph(stdout,
                printable(linter->arena,
                          arena_printf(linter->arena, "%s %s", kind,
                                       function->spelling ? function->spelling : function->name)),
                subject->graph);
  }
  note_locked_writes(linter->arena, subject, &pass->locked_writes);
  note_traffic(linter->arena, subject, &pass->traffic_by_kernel);
  if (function->is_kernel)
    PUSH(linter->arena, linter->summary.own_kernels,
         describe_for_others(subject, &pass->traffic_by_kernel));
  note_waiter(subject, &pass->waiters);
  const Unit *unit = pass->unit;
  find_launches(
      linter->arena, subject,
      (OpenAttributes){unit->mentions_cooperative || !unit->has_main, unit->mentions_early_start},
      &linter->launches);
}

static void keep_findings(Pass *pass, const Subject *subject, Review review) {
  EACH (proposal, review.proposals) {
    Finding *finding = &proposal->finding;
    finding->edits = edits_for(proposal->intents);
    finding->architecture = pass->unit->tests_architecture ? pass->unit->architecture : 0;
    PUSH(pass->linter->arena, pass->linter->summary.candidates,
         (Candidate){*finding, subject->shape ? NULL : subject->root->definition->key});
  }
}

static void check_ir(Linter *linter, const Subject *subject) {
  const char *fault = getenv("CUDALINT_CHECK_IR") ? check_graph(subject->graph) : NULL;
  if (fault)
    record_loss(linter, arena_printf(linter->arena, "the IR of '%s' is faulty: %s",
                                     subject->root->name, fault));
}

// The passes over one root, in order. Parsing and lowering have gone before. A kernel comes twice:
// to be surveyed, and then to be judged once for each shape of its launches.
static void run_passes(Pass *pass, Subject *subject, Arena *scratch, Budget *budget,
                       unsigned aims) {
  Linter *linter = pass->linter;
  Expansion expansion = expand(scratch, subject->root, subject->side, subject->shape);
  subject->graph = expansion.graph;
  subject->graph->budget = budget;
  EACH (skipped, expansion.skipped)
    PUSH(linter->arena, pass->queue, (Root){*skipped, subject->side});
  if (expansion.loss)
    record_gap(subject, GAP_LIMIT, (Place){0}, expansion.loss);
  check_ir(linter, subject);
  find_facts(subject);
  if (aims & TO_SURVEY)
    survey(pass, subject);
  if (!(aims & TO_JUDGE))
    return;
  trial_of(subject);
  Review review = linter->review(linter->arena, subject);
  keep_findings(pass, subject, review);
  if (!subject->root->is_kernel)
    return;
  measure_coverage(subject, &review);
  keep_scenario(linter, subject);
}

// Completes a subject that has its root, side and launches. False if its budget ran out.
static bool analyse(Pass *pass, Subject given, unsigned aims) {
  Linter *linter = pass->linter;
  Arena *scratch = NEW(linter->arena, Arena);
  Subject *subject = NEW(scratch, Subject);
  unsigned highest = linter->request->compilation.flags.highest_target;
  *subject = given;
  subject->target = pass->target;
  subject->is_always_lockstep = pass->unit->architecture < FIRST_INDEPENDENT_TARGET ||
                                (highest && highest < FIRST_INDEPENDENT_TARGET);
  subject->locked_writes = &pass->locked_writes;
  subject->traffic_by_kernel = &pass->traffic_by_kernel;
  subject->architecture = pass->unit->architecture;
  subject->waiters = pass->waiters;
  subject->coverage = NEW(scratch, Coverage);
  Budget budget = {.left = MOST_STEPS};
  if (setjmp(budget.when_spent)) {
    record_gap(subject, GAP_LIMIT, (Place){0}, "it has too many paths and accesses to compare");
    subject->coverage->status = COVERAGE_UNCHECKED;
  } else if (is_out_of_time(linter)) {
    add_gap(scratch, subject->coverage,
            (Gap){GAP_LIMIT, subject->root->at, "the file's time had run out"});
    subject->coverage->status = COVERAGE_UNCHECKED;
  } else {
    run_passes(pass, subject, scratch, &budget, aims);
  }
  bool is_done = subject->coverage->status != COVERAGE_UNCHECKED;
  if (aims & TO_JUDGE || !is_done)
    keep_coverage(linter, subject->root, subject->coverage);
  arena_free(scratch);
  return is_done;
}

static void add_root(Pass *pass, Function *function) {
  Side side = function->sides & SIDE_DEVICE ? SIDE_DEVICE : SIDE_HOST;
  if (!(pass->sides & side) || function->queued_sides & side ||
      (function->is_template && function->definition->is_instantiated))
    return;
  function->queued_sides |= side;
  PUSH(pass->linter->arena, pass->queue, (Root){function, side});
  while (pass->done < pass->queue.count) {
    Root root = pass->queue.items[pass->done++];
    bool is_kernel = root.function->is_kernel;
    if (analyse(pass, (Subject){.root = root.function, .side = root.side},
                is_kernel ? TO_SURVEY : TO_SURVEY | TO_JUDGE) &&
        is_kernel)
      PUSH(pass->linter->arena, pass->kernels, root.function);
  }
}

// Lowering tells which functions are called and which templates are instantiated, and adds to the
// list as it goes. Patterns come last, since most turn out to have instantiations.
static void lower_functions(Unit *unit) {
  for (int wants_patterns = 0; wants_patterns < 2; wants_patterns++) {
    for (size_t i = 0; i < unit->functions.count; i++) {
      Function *function = unit->functions.items[i];
      if (!function->is_template || (wants_patterns && !function->definition->is_instantiated))
        summary_of(function, function->sides & SIDE_DEVICE ? SIDE_DEVICE : SIDE_HOST);
    }
  }
}

static void check_roots(Pass *pass) {
  const Functions *functions = &pass->unit->functions;
  for (size_t i = 0; i < functions->count; i++)
    if (functions->items[i]->is_kernel || !strcmp(functions->items[i]->name, "main"))
      add_root(pass, functions->items[i]);
  // Callers mostly follow their callees, and a lambda is listed after the function that makes it.
  for (int wants_lambdas = 0; wants_lambdas < 2; wants_lambdas++) {
    for (size_t i = functions->count; i--;) {
      Function *function = functions->items[i];
      if (!function->definition->is_called && !function->definition->was_inlined &&
          (wants_lambdas || !function->is_lambda))
        add_root(pass, function);
    }
  }
}

static Launches launches_of(Linter *linter, const Function *kernel) {
  Launches found = {0};
  EACH (launch, linter->launches)
    if (!strcmp(launch->link_name, kernel->link_name))
      PUSH(linter->arena, found, *launch);
  return found;
}

static void check_launches(Pass *pass, Function *kernel, const LaunchShape *shape, Launches alike,
                           Launches all) {
  Subject subject = {.root = kernel, .side = SIDE_DEVICE, .shape = shape, .launches = alike};
  subject.is_like_earlier_ones = kernel->definition->trials++ >= THOROUGH_TRIALS;
  EACH (launch, all)
    subject.has_cooperative_launch |= launch->cooperation != LAUNCH_IS_PLAIN;
  subject.starts_one_thread_once = pass->linter->launches.count == 1 && has_one_thread(shape) &&
                                   all.count && !all.items->may_repeat;
  analyse(pass, subject, TO_JUDGE);
}

static bool holds_line(Span outer, Span inner) {
  return inner.line >= outer.line && inner.line <= outer.end_line &&
         !strcmp(outer.file, inner.file);
}

// An error elsewhere may have cost the kernel a type or a callee, unless it lies in another kernel.
static void note_unread_code(Pass *pass, const Function *kernel) {
  EACH (error, pass->unit->unread) {
    bool is_anothers = false;
    EACH (other, pass->kernels)
      is_anothers = is_anothers || ((*other)->definition != kernel->definition &&
                                    holds_line((*other)->at, error->at));
    if (!is_anothers) {
      add_gap(pass->linter->arena, &kernel_entry(pass->linter, kernel)->coverage, *error);
      return;
    }
  }
}

static void check_kernel(Pass *pass, Function *kernel) {
  static const LaunchShape unknown_shape;
  Linter *linter = pass->linter;
  Launches all = launches_of(linter, kernel), left = all;
  PUSH(linter->arena, linter->summary.checked_kernels, kernel->link_name);
  note_unread_code(pass, kernel);
  kernel->definition->was_launched |= all.count > 0;
  if (!all.count)
    check_launches(pass, kernel, NULL, all, all);
  for (unsigned shapes = 0; left.count; shapes++) {
    const LaunchShape *shape = shapes < MOST_SHAPES ? &left.items->shape : &unknown_shape;
    Launches alike = {0}, others = {0};
    EACH (launch, left) {
      Launches *list =
          shape == &unknown_shape || same_shape(shape, &launch->shape) ? &alike : &others;
      PUSH(linter->arena, *list, *launch);
    }
    check_launches(pass, kernel, shape, alike, all);
    left = others;
  }
}

static bool has_stream_for_each_thread(const SourceFlags *flags) {
  return lists_text(flags->for_nvcc, "per-thread") ||
         lists_text(flags->definitions, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM") ||
         lists_text(flags->definitions, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
}

// The rules see the hazards of all host code as one subject, whose graph is empty.
static void check_host_code(Pass *pass) {
  Linter *linter = pass->linter;
  const struct Hazards *hazards = rehearse(
      linter->arena,
      &(RehearsalRequest){pass->unit->functions, linter->request->foreign_kernels,
                          has_stream_for_each_thread(&linter->request->compilation.flags)});
  linter->summary.wanted_kernels = hazards->wanted_kernels;
  if (!hazards->all.count)
    return;
  Graph graph = {.arena = linter->arena};
  Subject subject = {.graph = &graph,
                     .root = &(Function){.definition = &(Definition){0}},
                     .side = SIDE_HOST,
                     .hazards = hazards};
  keep_findings(pass, &subject, linter->review(linter->arena, &subject));
}

void check_unit(Linter *linter, Unit *unit, unsigned sides, unsigned target) {
  Pass pass = {.linter = linter, .unit = unit, .sides = sides, .target = target};
  linter->summary.analysis_seconds -= monotonic_time();
  lower_functions(unit);
  check_roots(&pass);
  for (size_t i = 0; i < pass.kernels.count; i++)
    check_kernel(&pass, pass.kernels.items[i]);
  if (sides & SIDE_HOST)
    check_host_code(&pass);
  EACH (definition, unit->definitions)
    if ((*definition)->was_inlined || (*definition)->was_launched)
      PUSH(linter->arena, linter->summary.used_definitions, (*definition)->key);
  linter->summary.file.has_main |= unit->has_main;
  record_loss(linter, unit->loss);
  linter->summary.analysis_seconds += monotonic_time();
}
