// What a trial did not try.
#include "analyzer/trial/run.h"
#include "common/report/coverage.h"

#include <inttypes.h>

void give_up(const TrialRun *run, GapKind kind, Place place, const char *message) {
  const Span *at = place.span ? user_place(place).span : &run->plan->subject->root->at;
  const Coverage *coverage = &run->found->coverage;
  // The threads of a block give up one after another.
  if (!coverage->gaps.count || LAST(coverage->gaps).kind != kind ||
      LAST(coverage->gaps).at.line != at->line)
    add_gap(run->graph->arena, &run->found->coverage, (Gap){kind, *at, message});
}

static bool is_in_skipped_loop(const TrialRun *run, const Block *block) {
  for (const Loop *loop = block->loop; loop; loop = loop->parent)
    if (run->logs[loop->header->id].was_skipped)
      return true;
  return false;
}

// Whether a launch, a block or a turn that was not tried could take it another way.
static bool is_undecided(const TrialRun *run, const Block *branch) {
  if (branch->end != END_BRANCH)
    return false;
  unsigned varies = branch->condition->varies;
  return run->logs[branch->id].taint || varies & VARIES_BY_LAUNCH ||
         (varies & VARIES_BY_THREAD && !run->knows_shape) ||
         (varies & VARIES_BY_BLOCK && !run->runs_all_blocks) ||
         (branch->condition->defined_in && is_in_skipped_loop(run, branch));
}

static bool is_work(const TrialRun *run, const Value *instruction) {
  return is_sync(instruction) || has_role(run, instruction, ROLE_WATCHED);
}

static Values unreached_work(const TrialRun *run) {
  Arena *arena = run->graph->arena;
  Values found = {0};
  bool *may_run = NEW_ARRAY(arena, bool, run->graph->blocks.count);
  EACH (each, run->graph->blocks) {
    const Block *block = *each;
    if (run->logs[block->id].was_reached || block->is_doomed)
      continue;
    EACH (from, block->previous)
      may_run[block->id] |=
          run->logs[(*from)->id].was_reached ? is_undecided(run, *from) : may_run[(*from)->id];
    EACH (instruction, block->instructions)
      if (may_run[block->id] && is_work(run, *instruction))
        PUSH(arena, found, *instruction);
  }
  return found;
}

bool has_unreached_work(const TrialRun *run) {
  return unreached_work(run).count;
}

// A branch that decides a sync must have been seen to leave it out, and to part the threads.
static void check_ways(const TrialRun *run, const Block *branch) {
  const BlockLog *log = &run->logs[branch->id];
  if (!log->was_reached || (ends_its_loop(branch) && !(log->taint & HIDDEN)))
    return;
  for (unsigned slot = 0; slot < 2; slot++)
    if (!(run->plan->block_roles[branch->next[slot]->id] & BLOCK_LEADS_TO_WORK))
      return;
  bool went_both_ways = log->took[0] && log->took[1];
  bool may_split = branch->condition->varies & VARIES_BY_THREAD && log->taint != CHOSEN;
  if (!went_both_ways && log->taint)
    give_up(run, GAP_BRANCH, branch->end_place,
            "this test decides a sync, and was tried only one way");
  else if (went_both_ways && may_split && !log->has_split && is_undecided(run, branch))
    give_up(
        run, GAP_BRANCH, branch->end_place,
        "this test decides a sync, and was never tried with the threads of a block on both sides");
}

static bool has_gap_at(const TrialRun *run, Place place) {
  EACH (gap, run->found->coverage.gaps)
    if (gap->at.line == user_place(place).span->line)
      return true;
  return false;
}

const bool *branches_that_matter(const TrialRun *run, bool counts_unreached) {
  const Graph *graph = run->graph;
  bool *matters = NEW_ARRAY(graph->arena, bool, graph->blocks.count);
  for (size_t id = graph->blocks.count; id--;) {
    const Block *block = graph->blocks.items[id];
    bool has_work = matters[id];
    EACH (instruction, block->instructions)
      has_work |= run->logs[id].was_reached ? is_sync(*instruction)
                                            : counts_unreached && is_work(run, *instruction);
    EACH (controller, block->controllers)
      matters[(*controller)->id] |= has_work;
  }
  return matters;
}

void record_untried_paths(const TrialRun *run) {
  const Graph *graph = run->graph;
  Values unreached = unreached_work(run);
  EACH (work, unreached)
    give_up(run, GAP_UNREACHED, (*work)->place, "no launch that was tried comes here");
  EACH_INSTR (access, graph)
    if (has_role(run, *access, ROLE_WATCHED) && run->logs[(*access)->block->id].was_reached &&
        !run->was_compared[(*access)->id] && !has_gap_at(run, (*access)->place))
      give_up(run, GAP_SHAPE, (*access)->place,
              "this access leaves its array in every launch that was tried");
  if (!run->knows_shape && run->warps == 1 && run->plan->has_barrier)
    give_up(run, GAP_SHAPE, (Place){0}, "the only block that fitted has one warp");
  const bool *decides_sync = branches_that_matter(run, false);
  EACH (block, graph->blocks)
    if (decides_sync[(*block)->id])
      check_ways(run, *block);
}

// NULL for an argument that played no part, or that is no whole number.
static const char *describe_argument(TrialRun *run, unsigned position) {
  const Subject *subject = run->plan->subject;
  Arena *arena = run->graph->arena;
  for (size_t i = 0; subject->shape && i < subject->shape->arguments.count; i++) {
    const KnownArgument *known = &subject->shape->arguments.items[i];
    if (known->parameter == position && !known->path.count &&
        subject->root->parameters.items[position].kind == PARAMETER_SCALAR)
      return arena_printf(arena, "%" PRId64, known->number);
  }
  EACH (each, run->graph->values) {
    const Value *value = *each;
    if (value->op != OP_PARAMETER)
      break;
    if (value->number == position && has_role(run, value, ROLE_NEEDED) &&
        (value->type.kind == TYPE_INTEGER || value->type.kind == TYPE_BOOL))
      return arena_printf(arena, "%" PRId64, cell_of(column_of(run, value), 0).number);
  }
  return NULL;
}

const char *describe_scenario(TrialRun *run) {
  const Function *kernel = run->plan->subject->root;
  Arena *arena = run->graph->arena;
  const char *arguments = "";
  for (unsigned i = 0; i < kernel->parameters.count; i++) {
    const char *value = describe_argument(run, i);
    if (value)
      arguments = arena_printf(arena, "%s%s%s = %s", arguments, *arguments ? ", " : "",
                               kernel->parameters.items[i].name, value);
  }
  return arena_printf(arena, "%s(%s)",
                      describe_shape(arena, kernel->spelling ? kernel->spelling : kernel->name,
                                     run->grid_size, run->block_size),
                      arguments);
}
