// Chooses the shapes and the blocks to run, and keeps what all runs agree on.
#include "analyzer/trial/run.h"

#include "common/report/coverage.h"

#include <string.h>

// A block's steps last about a fifth of a second, and a loop's a millisecond.
enum { STEPS_OF_A_BLOCK = 30000000, STEPS_OF_A_LOOP = 300000, STEPS_OF_A_REPEATED_LOOP = 20000 };
enum { USUAL_GRID = 64, USUAL_ROWS_OF_GRID = 4, MOST_CHOICES = 3 };

// Shapes for a block that no launch gives, from the commonest down. False when they run out.
static bool choose_shape(TrialRun *run, unsigned attempt) {
  const uint32_t rows[][2] = {
      {32, 8}, {16, 16}, {run->prefers_flat ? 16 : 8, run->prefers_flat ? 4 : 8}, {4, 4}};
  const LaunchShape *shape = run->plan->subject->shape;
  bool has_rows = uses_special(run->graph, SPECIAL_THREAD_INDEX + 1);
  if (attempt >= COUNT_OF(rows))
    return false;
  const uint32_t usual[AXES] = {has_rows ? rows[attempt][0] : 256U >> attempt,
                                has_rows ? rows[attempt][1] : 1,
                                uses_special(run->graph, SPECIAL_THREAD_INDEX + 2) ? 4 : 1};
  run->knows_shape = true;
  uint64_t size = 1;
  for (unsigned axis = 0; axis < AXES; axis++) {
    uint32_t block = shape ? shape->block[axis] : 0, grid = shape ? shape->grid[axis] : 0;
    run->block_size[axis] = block ? block : usual[axis];
    run->knows_shape &= block > 0;
    bool spans =
        uses_special(run->graph, SPECIAL_BLOCK_INDEX + axis) || (shape && !axis && shape->grid[1]);
    run->grid_size[axis] = grid ? grid : !spans ? 1 : axis ? USUAL_ROWS_OF_GRID : USUAL_GRID;
    size *= run->block_size[axis] <= LARGEST_BLOCK ? run->block_size[axis] : LARGEST_BLOCK + 1;
  }
  run->is_misshapen = size > LARGEST_BLOCK;
  run->size = (unsigned)size;
  run->warps = (run->size + WARP_SIZE - 1) / WARP_SIZE;
  return true;
}

static void run_one_block(TrialRun *run, unsigned block) {
  Arena scratch = {0};
  run->arena = &scratch;
  run->block = block;
  run->columns = NEW_ARRAY(&scratch, Column, run->graph->values.count);
  run->visits = NEW_ARRAY(&scratch, Visit, run->graph->blocks.count);
  run->threads = NEW_ARRAY(&scratch, TrialThread, run->size);
  run->now = run->epoch = run->grid_epoch = run->absentees = 0;
  run->open.count = run->open.capacity = 0;
  run->open.items = NULL;
  run->records = (__typeof__(run->records)){0};
  run->contents = (Map){0};
  memset(run->learning, 0, sizeof run->learning);
  run->has_arrived_at_grid = run->is_abandoned = false;
  run->steps_left = STEPS_OF_A_BLOCK;
  run->steps_of_a_loop = run->plan->subject->is_like_earlier_ones || block
                             ? STEPS_OF_A_REPEATED_LOOP
                             : STEPS_OF_A_LOOP;
  begin_block(run);
  run_block_of_threads(run);
  end_block(run);
  const char *scenario = block || run->choices ? NULL : describe_scenario(run);
  if (scenario && !lists_text(run->found->coverage.scenarios, scenario))
    PUSH(run->graph->arena, run->found->coverage.scenarios, scenario);
  arena_free(&scratch);
}

// The first block, its neighbours and the last.
static void run_grid(TrialRun *run) {
  const uint32_t *sizes = run->grid_size;
  uint64_t count = (uint64_t)sizes[0] * sizes[1] * sizes[2];
  unsigned last = (unsigned)(count < INT32_MAX ? count : INT32_MAX) - 1, syncs = 0;
  bool compares = run->plan->watches_global || run->plan->syncs_grid;
  bool has_second = compares || (run->plan->branches_by_block && count == 3);
  const unsigned blocks[] = {0, has_second, compares && sizes[0] > 1 ? sizes[0] : 0,
                             compares || run->plan->branches_by_block ? last : 0};
  Arena memory = {0};
  run->memory = &memory;
  run->runs_all_blocks = count <= 3 && sizes[0] == count;
  // A block has steps of its own, and the end of the graph's would jump past its arenas.
  Graph *graph = run->plan->subject->graph;
  Budget *budget = graph->budget;
  graph->budget = NULL;
  begin_grid(run);
  run->is_inexact = false;
  for (size_t i = 0; i < COUNT_OF(blocks) && !run->is_misshapen && !run->plan->wants_values; i++) {
    if (i && (blocks[i] <= run->block || blocks[i] > last))
      continue;
    run_one_block(run, blocks[i]);
    if (i && run->grid_epoch != syncs && !run->is_inexact) {
      bool has_fewer = run->grid_epoch < syncs;
      add_absence(run, (Absence){run->last_grid_sync,
                                 ABSENT_BLOCK,
                                 NULL,
                                 {has_fewer ? 0 : blocks[i], 0},
                                 .absent = {has_fewer ? blocks[i] : 0, 0}});
    }
    syncs = i ? syncs : run->grid_epoch;
    if (run->steps_left <= 0)
      break;
  }
  graph->budget = budget;
  arena_free(&memory);
}

// Data is chosen anew as long as that may lead to code that has not run.
static void run_choices(TrialRun *run) {
  run->conflicts = (Map){0};
  run->logs = NEW_ARRAY(run->graph->arena, BlockLog, run->graph->blocks.count);
  run->was_compared = NEW_ARRAY(run->graph->arena, bool, run->graph->values.count);
  run->plan->wants_values = run->fills_an_array = false;
  for (run->choices = 0; run->choices < MOST_CHOICES; run->choices++) {
    for (unsigned way = 0; way <= run->has_choices && !run->is_misshapen; way++) {
      run->takes_other_way = way;
      run_grid(run);
    }
    if (!run->has_chosen_data || run->is_misshapen || run->plan->wants_values ||
        run->steps_left <= 0 || !has_unreached_work(run))
      break;
  }
}

// Returns the attempt whose shape fitted. If none did, `found` is left unchecked.
static unsigned run_guesses(TrialRun *run, unsigned attempt, Trial *found) {
  run->found = found;
  for (; choose_shape(run, attempt); attempt++) {
    do {
      *found = (Trial){0};
      run_choices(run);
      if (run->plan->wants_values)
        find_loops_that_matter(run->plan);
    } while (run->plan->wants_values && !run->is_misshapen);
    if (!run->is_misshapen) {
      record_untried_paths(run);
      return attempt;
    }
    if (run->knows_shape)
      break;
  }
  *found = (Trial){.coverage.status = COVERAGE_UNCHECKED};
  give_up(run, GAP_SHAPE, (Place){0},
          "no block that was tried fits its arrays, masks and assertions");
  return attempt;
}

// A guessed block may be larger than the kernel allows for, unless the kernel shows otherwise: by a
// barrier or an array that it just fills, that it expects several warps, or by a fixed address,
// that all blocks use it.
static bool is_shape_proof(const TrialRun *run, const Conflict *conflict) {
  if (run->knows_shape || conflict->distance == SCOPE_WARP)
    return true;
  if (conflict->distance == SCOPE_BLOCK)
    return run->plan->has_barrier || run->fills_an_array;
  return !(conflict->accesses[0]->operands[0]->varies & conflict->accesses[1]->operands[0]->varies &
           VARIES_BY_BLOCK) ||
         uses_special(run->graph, SPECIAL_BLOCK_SIZE);
}

static bool has_conflict(const Map *conflicts, const Conflict *like, Scope distance) {
  bool is_swapped = like->accesses[0]->id > like->accesses[1]->id;
  unsigned key[] = {like->accesses[is_swapped]->id, like->accesses[!is_swapped]->id, distance};
  return map_get(conflicts, key, sizeof key);
}

// `run` holds the conflicts of the second opinion.
static void keep_conflicts(const TrialRun *run, const Trial *first, const Map *first_conflicts) {
  EACH (conflict, first->conflicts) {
    Place place = conflict->accesses[is_write(conflict->accesses[1])]->place;
    if ((conflict->distance < SCOPE_BLOCK &&
         has_conflict(first_conflicts, conflict, SCOPE_BLOCK)) ||
        (conflict->distance < SCOPE_DEVICE &&
         has_conflict(first_conflicts, conflict, SCOPE_DEVICE)))
      continue;
    if (is_bounded_by_data(run->plan, conflict->accesses[0]) ||
        is_bounded_by_data(run->plan, conflict->accesses[1]))
      give_up(run, GAP_DATA, place, "only the data keeps two threads from meeting here");
    else if (!has_conflict(&run->conflicts, conflict, conflict->distance) ||
             !is_shape_proof(run, conflict))
      give_up(run, GAP_SHAPE, place, "two threads meet here for some sizes that were guessed");
    else
      PUSH(run->graph->arena, run->found->conflicts, *conflict);
  }
}

static void keep_absences(const TrialRun *run, const Trial *first, const Trial *second,
                          bool has_guessed_short_rows) {
  EACH (absence, first->absences) {
    bool stands = false;
    EACH (other, second->absences)
      stands |= other->sync == absence->sync && other->kind == absence->kind;
    // Whoever uses a full mask under a test of threadIdx.y has rows of whole warps.
    stands &= absence->sync->scope >= SCOPE_BLOCK || !has_guessed_short_rows;
    if (stands && !(absence->rests_on_sizes && run->broke_contract))
      PUSH(run->graph->arena, run->found->absences, *absence);
    if (!stands ||
        (absence->rests_on_sizes && absence->sync->scope < SCOPE_BLOCK && !run->broke_contract))
      give_up(run, GAP_SHAPE, absence->sync->place,
              "some threads miss this for some sizes that were guessed");
  }
}

static Trial second_opinion(TrialRun *run, Guesses guesses, unsigned attempt, Trial first) {
  Trial second = first, *kept = run->plan->subject->trial;
  if (!run->knows_shape || run->has_guessed) {
    run->guesses = guesses;
    run_guesses(run, attempt, &second);
  }
  run->found = kept;
  return second;
}

const Trial *trial_of(Subject *subject) {
  if (subject->trial)
    return subject->trial;
  subject->trial = NEW(subject->graph->arena, Trial);
  TrialPlan plan = subject->root->is_kernel ? plan_trial(subject) : (TrialPlan){0};
  if (!plan.has_work)
    return subject->trial;
  Trial first = {0};
  TrialRun run = {.plan = &plan,
                  .graph = subject->graph,
                  .drawn = NEW_ARRAY(subject->graph->arena, uint8_t, subject->graph->values.count)};
  unsigned attempt = run_guesses(&run, 0, &first);
  *subject->trial = (Trial){.handed_over = first.handed_over, .coverage = first.coverage};
  bool has_guessed_short_rows = !run.knows_shape && run.block_size[0] < WARP_SIZE;
  // The second opinion has a smaller block, unless an array shows that the first was right.
  run.prefers_flat = attempt < 2 && !run.fills_an_array;
  attempt = run.prefers_flat ? 2 : attempt;
  Map first_conflicts = run.conflicts;
  if (first.conflicts.count) {
    second_opinion(&run, GUESSES_ROUND, attempt, first);
    keep_conflicts(&run, &first, &first_conflicts);
  }
  if (first.absences.count) {
    Trial second = second_opinion(&run, GUESSES_ODD_AGAIN, attempt, first);
    keep_absences(&run, &first, &second, has_guessed_short_rows);
  }
  return subject->trial;
}
