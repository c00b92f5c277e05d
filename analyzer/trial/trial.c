// Chooses the shapes and the blocks to run, and keeps what all runs agree on.
#include "analyzer/trial/run.h"

#include <string.h>

// About 10 ms. What lies beyond it in a very long kernel is not tried.
enum { STEPS_OF_A_BLOCK = 1500000, USUAL_GRID = 64, USUAL_ROWS_OF_GRID = 4 };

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
  run->steps_left = STEPS_OF_A_BLOCK;
  run_block_of_threads(run);
  arena_free(&scratch);
}

static bool branches_by_block(const Graph *graph) {
  EACH (block, graph->blocks)
    if ((*block)->end == END_BRANCH && (*block)->condition->varies & VARIES_BY_BLOCK)
      return true;
  return false;
}

// The first block, its neighbours and the last.
static void run_grid(TrialRun *run) {
  const uint32_t *sizes = run->grid_size;
  uint64_t count = (uint64_t)sizes[0] * sizes[1] * sizes[2];
  unsigned last = (unsigned)(count < INT32_MAX ? count : INT32_MAX) - 1, syncs = 0;
  bool compares = run->plan->watches_global || run->plan->syncs_grid;
  const unsigned blocks[] = {0, compares ? 1 : 0, compares && sizes[0] > 1 ? sizes[0] : 0,
                             compares || branches_by_block(run->graph) ? last : 0};
  Arena memory = {0};
  run->memory = &memory;
  run->locations = (Map){0};
  run->is_inexact = false;
  for (size_t i = 0; i < COUNT_OF(blocks) && !run->is_misshapen; i++) {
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
  }
  arena_free(&memory);
}

// Returns the attempt whose shape fitted, and leaves `found` as it was if none did.
static unsigned run_guesses(TrialRun *run, unsigned attempt) {
  Trial *found = run->found;
  for (; choose_shape(run, attempt); attempt++) {
    Trial own = {0};
    run->found = &own;
    run->conflicts = (Map){0};

    run->plan->wants_values = false;
    for (unsigned way = 0; way <= run->has_choices && !run->is_misshapen; way++) {
      run->takes_other_way = way;
      run_grid(run);
    }
    run->found = found;
    if (run->plan->wants_values)
      attempt--;
    else if (!run->is_misshapen)
      *found = own;
    if (!run->plan->wants_values && (!run->is_misshapen || run->knows_shape))
      break;
  }
  return attempt;
}

static bool is_same_pair(const Conflict *a, const Conflict *b) {
  return (a->accesses[0] == b->accesses[0] && a->accesses[1] == b->accesses[1]) ||
         (a->accesses[0] == b->accesses[1] && a->accesses[1] == b->accesses[0]);
}

// A guessed block may be larger than the kernel allows for, unless the kernel shows otherwise: by a
// barrier, that it expects several warps, or by a fixed address, that all blocks use it.
static bool is_shape_proof(const TrialRun *run, const Conflict *conflict) {
  if (run->knows_shape || conflict->distance == SCOPE_WARP)
    return true;
  if (conflict->distance == SCOPE_BLOCK)
    return run->plan->has_barrier;
  return !(conflict->accesses[0]->operands[0]->varies & conflict->accesses[1]->operands[0]->varies &
           VARIES_BY_BLOCK) ||
         uses_special(run->graph, SPECIAL_BLOCK_SIZE);
}

static void keep_conflicts(const TrialRun *run, const Trial *first, const Trial *second,
                           Trial *kept) {
  Arena *arena = run->graph->arena;
  spend(run->graph, first->conflicts.count * (first->conflicts.count + second->conflicts.count));
  EACH (conflict, first->conflicts) {
    bool stands = false;
    EACH (other, second->conflicts)
      stands |= is_same_pair(conflict, other) && other->distance == conflict->distance;
    EACH (other, first->conflicts)
      stands &= !is_same_pair(conflict, other) || other->distance <= conflict->distance;
    for (unsigned side = 0; side < 2; side++)
      stands &= !is_bounded_by_data(run->plan, conflict->accesses[side]);
    if (stands && is_shape_proof(run, conflict))
      PUSH(arena, kept->conflicts, *conflict);
  }
}

static void keep_absences(const TrialRun *run, const Trial *first, const Trial *second,
                          bool has_guessed_short_rows, Trial *kept) {
  Arena *arena = run->graph->arena;
  EACH (absence, first->absences) {
    bool stands = false;
    EACH (other, second->absences)
      stands |= other->sync == absence->sync && other->kind == absence->kind;
    // Whoever uses a full mask under a test of threadIdx.y has rows of whole warps.
    stands &= absence->sync->scope >= SCOPE_BLOCK || !has_guessed_short_rows;
    if (stands && !(absence->rests_on_sizes && run->broke_contract))
      PUSH(arena, kept->absences, *absence);
  }
}

static Trial second_opinion(TrialRun *run, Guesses guesses, unsigned attempt, Trial first) {
  Trial second = {0};
  if (run->knows_shape && !run->has_guessed)
    return first;
  run->guesses = guesses;
  run->prefers_flat = attempt < 2;
  run->found = &second;
  run_guesses(run, attempt < 2 ? 2 : attempt);
  return second;
}

const Trial *trial_of(Subject *subject) {
  if (subject->trial)
    return subject->trial;
  subject->trial = NEW(subject->graph->arena, Trial);
  if (!subject->root->is_kernel || !subject->may_try || !deserves_trial(subject))
    return subject->trial;
  TrialPlan plan = plan_trial(subject);
  Trial first = {0};
  TrialRun run = {.plan = &plan, .graph = subject->graph, .found = &first};
  unsigned attempt = run_guesses(&run, 0);
  bool has_guessed_short_rows = !run.knows_shape && run.block_size[0] < WARP_SIZE;
  if (first.conflicts.count) {
    Trial second = second_opinion(&run, GUESSES_ROUND, attempt, first);
    keep_conflicts(&run, &first, &second, subject->trial);
  }
  if (first.absences.count) {
    Trial second = second_opinion(&run, GUESSES_ODD_AGAIN, attempt, first);
    keep_absences(&run, &first, &second, has_guessed_short_rows, subject->trial);
  }
  return subject->trial;
}
