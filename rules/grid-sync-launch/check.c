// A launch without the cooperative attribute, of a kernel that then reaches a sync of its grid.
#include "analyzer/facts/paths.h"
#include "rules/rules.h"

static bool is_grid_sync(const Value *instruction) {
  return instruction->op == OP_BARRIER && instruction->scope == SCOPE_DEVICE;
}

static bool is_loop_test(const Block *branch) {
  return branch->loop &&
         (!loop_holds(branch->loop, branch->next[0]) || !loop_holds(branch->loop, branch->next[1]));
}

// Whether an argument or a size that we do not know decides if the block runs at all.
static bool is_switched_by_launch(const Block *block, unsigned depth) {
  EACH (controller, block->controllers) {
    const Value *condition = (*controller)->condition;
    if ((condition->varies == VARIES_BY_LAUNCH && !is_loop_test(*controller)) ||
        (depth && is_switched_by_launch(*controller, depth - 1)))
      return true;
  }
  return false;
}

// A kernel that is launched both ways, with a switch that we cannot read, has the switch for that.
static bool visit_sync(Walk *walk, Value *instruction, const Fact *facts) {
  enum { DEEPEST = 6 };
  (void)facts;
  const Value **found = walk->data;
  if (!*found && is_grid_sync(instruction) &&
      !(walk->subject->has_cooperative_launch &&
        is_switched_by_launch(instruction->block, DEEPEST)))
    *found = instruction;
  return !*found;
}

// Expansion leaves these out, since two null pointers would count as the same memory.
static const Fact *with_null_arguments(const Subject *subject, const Fact *facts) {
  Graph *graph = subject->graph;
  Value *null = constant(graph, POINTER_TYPE, 0);
  EACH (known, subject->shape->arguments)
    EACH (value, graph->values)
      if ((*value)->op == OP_PARAMETER && !known->is_alias &&
          (*value)->number == known->parameter && (*value)->type.kind == TYPE_POINTER)
        facts = with_fact(subject, facts, *value, null);
  return facts;
}

static const Value *find_sync(const Subject *subject, bool is_cooperative) {
  const Value *found = NULL;
  Graph *graph = subject->graph;
  const Fact *facts = with_fact(subject, NULL, special(graph, SPECIAL_IS_COOPERATIVE),
                                constant(graph, UNSIGNED_TYPE, is_cooperative));
  walk_from_entry(
      &(Walk){.subject = subject, .visit = visit_sync, .data = &found, .follows_counters = true},
      with_null_arguments(subject, facts));
  return found;
}

static void add_places(Check *check, Finding *finding, const Launch *launch, const Value *sync) {
  Site site = {.role = SITE_LAUNCH, .at = launch->at};
  EACH (caller, launch->callers)
    PUSH(check->arena, site.callers, *caller);
  PUSH(check->arena, finding->sites, site);
  add_note(check, finding, span_for(sync->place), "'%s' syncs the grid here",
           check->subject->root->name);
  add_site(check, finding, SITE_SYNC, sync->place, NULL);
  add_call_notes(check, finding);
}

void check_grid_sync_launch(Check *check) {
  const char *kernel = check->subject->root->name;
  bool syncs_grid = false;
  EACH_INSTR (instruction, check->subject->graph)
    syncs_grid |= is_grid_sync(*instruction);
  if (!syncs_grid)
    return;
  EACH (launch, check->subject->launches) {
    bool is_plain = launch->cooperation == LAUNCH_IS_PLAIN;
    const Value *sync =
        is_plain || (launch->cooperation == LAUNCH_IS_COOPERATIVE && launch->is_sized_by_problem)
            ? find_sync(check->subject, !is_plain)
            : NULL;
    if (!sync)
      continue;
    Finding *finding;
    if (is_plain) {
      finding = report(check, SEVERITY_ERROR, launch->at,
                       "'%s' syncs its whole grid, but this launch is not cooperative; the kernel "
                       "traps at the sync, and a later call returns cudaErrorLaunchFailure",
                       kernel);
      finding->fix = launch->is_on_device
                         ? "launch it from the host with cudaLaunchCooperativeKernel, or split it "
                           "into two kernels at the sync"
                         : "launch it with cudaLaunchCooperativeKernel, or set "
                           "cudaLaunchAttributeCooperative to 1 and count it in numAttrs";
    } else {
      finding = report(check, SEVERITY_NOTE, launch->at,
                       "the grid of this cooperative launch of '%s' grows with the problem; the "
                       "launch fails once its blocks do not all fit on the GPU",
                       kernel);
      finding->fix = "bound the grid by cudaOccupancyMaxActiveBlocksPerMultiprocessor times the SM "
                     "count, and stride over the rest";
    }
    add_places(check, finding, launch, sync);
  }
}
