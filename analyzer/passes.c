#include "analyzer/passes.h"

#include "analyzer/facts/handoffs.h"
#include "analyzer/facts/sharing.h"
#include "analyzer/parse/edits.h"
#include "analyzer/trial/trial.h"
#include "common/base/process.h"
#include "common/base/text.h"

#include <string.h>

// Past this many shapes of one kernel's launches, the rest are checked as one of unknown shape.
enum { MOST_SHAPES = 64 };
// For one kernel as written, over all its instantiations and shapes.
enum { MOST_TRIALS = 8 };
// The Budget of one expansion, which lasts about a second.
enum { MOST_STEPS = 400000000 };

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
  Map locked_writes;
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

static void record_shortfall(Linter *linter, const Function *function, const char *reason) {
  record_loss(linter, arena_printf(linter->arena, "%s:%u:%u: '%s' was not analysed in full: %s",
                                   function->at.file, function->at.line, function->at.column,
                                   function->name, reason));
}

// Completes a subject that has its root, side and launches, and hands it to `use`.
static void analyse(Pass *pass, Subject subject, void (*use)(Pass *, Subject *)) {
  Linter *linter = pass->linter;
  Arena *scratch = NEW(linter->arena, Arena);
  Expansion expansion = expand(scratch, subject.root, subject.side, subject.shape);
  if (expansion.loss)
    record_shortfall(linter, subject.root, expansion.loss);
  EACH (skipped, expansion.skipped)
    PUSH(linter->arena, pass->queue, (Root){*skipped, subject.side});
  unsigned highest = linter->request->compilation.flags.highest_target;
  Budget budget = {.left = MOST_STEPS};
  subject.graph = expansion.graph;
  subject.graph->budget = &budget;
  subject.target = pass->target;
  subject.is_always_lockstep = pass->unit->architecture < FIRST_INDEPENDENT_TARGET ||
                               (highest && highest < FIRST_INDEPENDENT_TARGET);
  subject.locked_writes = &pass->locked_writes;
  subject.waiters = pass->waiters;
  if (setjmp(budget.when_spent)) {
    record_shortfall(linter, subject.root, "it has too many paths and accesses to compare");
  } else {
    find_facts(&subject);
    use(pass, &subject);
  }
  arena_free(scratch);
}

static void run_rules(Pass *pass, Subject *subject) {
  Linter *linter = pass->linter;
  Review review = linter->rules.review(linter->arena, subject);
  EACH (proposal, review.proposals) {
    Finding *finding = &proposal->finding;
    finding->edits = edits_for(proposal->intents);
    finding->architecture = pass->unit->tests_architecture ? pass->unit->architecture : 0;
    PUSH(linter->arena, linter->summary.candidates,
         (Candidate){*finding, subject->shape ? NULL : subject->root->definition->key});
  }
}

// A kernel's rules wait until all its launches are known.
static void survey_root(Pass *pass, Subject *subject) {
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
  note_waiter(subject, &pass->waiters);
  find_launches(linter->arena, subject, pass->unit->mentions_cooperative || !pass->unit->has_main,
                &linter->launches);
  function->has_protocol = linter->rules.has_protocol(subject);
  if (function->is_kernel && (function->has_protocol || deserves_trial(subject)))
    PUSH(linter->arena, pass->kernels, function);
  else if (!function->is_kernel)
    run_rules(pass, subject);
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
    analyse(pass, (Subject){.root = root.function, .side = root.side}, survey_root);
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
  subject.may_try = kernel->definition->trials++ < MOST_TRIALS;
  if (!subject.may_try && !kernel->has_protocol)
    return;
  EACH (launch, all)
    subject.has_cooperative_launch |= launch->cooperation != LAUNCH_IS_PLAIN;
  subject.starts_one_thread_once = pass->linter->launches.count == 1 && has_one_thread(shape) &&
                                   all.count && !all.items->may_repeat;
  analyse(pass, subject, run_rules);
}

static void check_kernel(Pass *pass, Function *kernel) {
  static const LaunchShape unknown_shape;
  Linter *linter = pass->linter;
  Launches all = launches_of(linter, kernel), left = all;
  PUSH(linter->arena, linter->summary.checked_kernels, kernel->link_name);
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

static void describe_kernel(Linter *linter, const Function *function) {
  void **slot = map_slot(linter->arena, &linter->defined_kernels, function->link_name,
                         strlen(function->link_name));
  if (*slot || (function->is_template && function->definition->is_instantiated))
    return;
  *slot = linter;
  Kernel kernel = {.name = function->name, .spelling = function->spelling, .at = function->at};
  EACH (parameter, function->parameters)
    PUSH(linter->arena, kernel.parameters, *parameter);
  PUSH(linter->arena, linter->summary.file.kernels, kernel);
}

void check_unit(Linter *linter, Unit *unit, unsigned sides, unsigned target) {
  Pass pass = {.linter = linter, .unit = unit, .sides = sides, .target = target};
  linter->summary.analysis_seconds -= monotonic_time();
  lower_functions(unit);
  check_roots(&pass);
  for (size_t i = 0; i < pass.kernels.count; i++)
    check_kernel(&pass, pass.kernels.items[i]);
  EACH (function, unit->functions)
    if ((*function)->is_kernel && sides & SIDE_DEVICE)
      describe_kernel(linter, *function);
  EACH (definition, unit->definitions)
    if ((*definition)->was_inlined || (*definition)->was_launched)
      PUSH(linter->arena, linter->summary.used_definitions, (*definition)->key);
  linter->summary.file.has_main |= unit->has_main;
  record_loss(linter, unit->loss);
  linter->summary.analysis_seconds += monotonic_time();
}
