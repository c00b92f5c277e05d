// Chooses the shapes and the blocks to run, and keeps what all runs agree on.
#include "analyzer/trial/machine.h"

#include <string.h>

// About 10 ms. What lies beyond it in a very long kernel is not tried.
enum { STEPS_OF_A_BLOCK = 1500000, USUAL_GRID = 64, USUAL_ROWS_OF_GRID = 4 };

// Shapes for a block that no launch gives, from the commonest down. False when they run out.
static bool choose_shape(Machine *machine, unsigned attempt) {
  const uint32_t rows[][2] = {
      {32, 8}, {16, 16}, {machine->prefers_flat ? 16 : 8, machine->prefers_flat ? 4 : 8}, {4, 4}};
  const LaunchShape *shape = machine->plan->subject->shape;
  bool has_rows = uses_special(machine->graph, SPECIAL_THREAD_INDEX + 1);
  if (attempt >= COUNT_OF(rows))
    return false;
  const uint32_t usual[AXES] = {has_rows ? rows[attempt][0] : 256U >> attempt,
                                has_rows ? rows[attempt][1] : 1,
                                uses_special(machine->graph, SPECIAL_THREAD_INDEX + 2) ? 4 : 1};
  machine->knows_shape = true;
  uint64_t size = 1;
  for (unsigned axis = 0; axis < AXES; axis++) {
    uint32_t block = shape ? shape->block[axis] : 0, grid = shape ? shape->grid[axis] : 0;
    machine->block_size[axis] = block ? block : usual[axis];
    machine->knows_shape &= block > 0;
    bool spans = uses_special(machine->graph, SPECIAL_BLOCK_INDEX + axis) ||
                 (shape && !axis && shape->grid[1]);
    machine->grid_size[axis] = grid ? grid : !spans ? 1 : axis ? USUAL_ROWS_OF_GRID : USUAL_GRID;
    size *=
        machine->block_size[axis] <= LARGEST_BLOCK ? machine->block_size[axis] : LARGEST_BLOCK + 1;
  }
  machine->is_misshapen = size > LARGEST_BLOCK;
  machine->size = (unsigned)size;
  machine->warps = (machine->size + WARP_SIZE - 1) / WARP_SIZE;
  return true;
}

static void run_one_block(Machine *machine, unsigned block) {
  Arena scratch = {0};
  machine->arena = &scratch;
  machine->block = block;
  machine->columns = NEW_ARRAY(&scratch, Column, machine->graph->values.count);
  machine->visits = NEW_ARRAY(&scratch, Visit, machine->graph->blocks.count);
  machine->threads = NEW_ARRAY(&scratch, Thread, machine->size);
  machine->now = machine->epoch = machine->grid_epoch = machine->debtors = 0;
  machine->open.count = machine->open.capacity = 0;
  machine->open.items = NULL;
  machine->steps_left = STEPS_OF_A_BLOCK;
  run_block_of_threads(machine);
  arena_free(&scratch);
}

static bool branches_by_block(const Graph *graph) {
  EACH (block, graph->blocks)
    if ((*block)->end == END_BRANCH && (*block)->condition->varies & VARIES_BY_BLOCK)
      return true;
  return false;
}

// The first block, its neighbours and the last.
static void run_grid(Machine *machine) {
  const uint32_t *sizes = machine->grid_size;
  uint64_t count = (uint64_t)sizes[0] * sizes[1] * sizes[2];
  unsigned last = (unsigned)(count < INT32_MAX ? count : INT32_MAX) - 1, syncs = 0;
  bool compares = machine->plan->watches_global || machine->plan->syncs_grid;
  const unsigned blocks[] = {0, compares ? 1 : 0, compares && sizes[0] > 1 ? sizes[0] : 0,
                             compares || branches_by_block(machine->graph) ? last : 0};
  Arena memory = {0};
  machine->memory = &memory;
  machine->locations = (Map){0};
  machine->is_inexact = false;
  for (size_t i = 0; i < COUNT_OF(blocks) && !machine->is_misshapen; i++) {
    if (i && (blocks[i] <= machine->block || blocks[i] > last))
      continue;
    run_one_block(machine, blocks[i]);
    if (i && machine->grid_epoch != syncs && !machine->is_inexact) {
      bool has_fewer = machine->grid_epoch < syncs;
      add_absence(machine, (Absence){machine->last_grid_sync,
                                     ABSENT_BLOCK,
                                     NULL,
                                     {has_fewer ? 0 : blocks[i], 0},
                                     .absent = {has_fewer ? blocks[i] : 0, 0}});
    }
    syncs = i ? syncs : machine->grid_epoch;
  }
  arena_free(&memory);
}

// Returns the attempt whose shape fitted, and leaves `found` as it was if none did.
static unsigned run_guesses(Machine *machine, unsigned attempt) {
  Trial *found = machine->found;
  for (; choose_shape(machine, attempt); attempt++) {
    Trial own = {0};
    machine->found = &own;
    machine->conflicts = (Map){0};

    machine->plan->wants_values = false;
    for (unsigned way = 0; way <= machine->has_choices && !machine->is_misshapen; way++) {
      machine->takes_other_way = way;
      run_grid(machine);
    }
    machine->found = found;
    if (machine->plan->wants_values)
      attempt--;
    else if (!machine->is_misshapen)
      *found = own;
    if (!machine->plan->wants_values && (!machine->is_misshapen || machine->knows_shape))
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
static bool is_shape_proof(const Machine *machine, const Conflict *conflict) {
  if (machine->knows_shape || conflict->distance == SCOPE_WARP)
    return true;
  if (conflict->distance == SCOPE_BLOCK)
    return machine->plan->has_barrier;
  return !(conflict->accesses[0]->operands[0]->varies & conflict->accesses[1]->operands[0]->varies &
           VARIES_BY_BLOCK) ||
         uses_special(machine->graph, SPECIAL_BLOCK_SIZE);
}

static void keep_conflicts(const Machine *machine, const Trial *first, const Trial *second,
                           Trial *kept) {
  Arena *arena = machine->graph->arena;
  spend(machine->graph,
        first->conflicts.count * (first->conflicts.count + second->conflicts.count));
  EACH (conflict, first->conflicts) {
    bool stands = false;
    EACH (other, second->conflicts)
      stands |= is_same_pair(conflict, other) && other->distance == conflict->distance;
    EACH (other, first->conflicts)
      stands &= !is_same_pair(conflict, other) || other->distance <= conflict->distance;
    for (unsigned side = 0; side < 2; side++)
      stands &= !is_bounded_by_data(machine->plan, conflict->accesses[side]);
    if (stands && is_shape_proof(machine, conflict))
      PUSH(arena, kept->conflicts, *conflict);
  }
}

static void keep_absences(const Machine *machine, const Trial *first, const Trial *second,
                          bool has_guessed_short_rows, Trial *kept) {
  Arena *arena = machine->graph->arena;
  EACH (absence, first->absences) {
    bool stands = false;
    EACH (other, second->absences)
      stands |= other->meeting == absence->meeting && other->kind == absence->kind;
    // Whoever uses a full mask under a test of threadIdx.y has rows of whole warps.
    stands &= absence->meeting->scope >= SCOPE_BLOCK || !has_guessed_short_rows;
    if (stands && !(absence->rests_on_sizes && machine->broke_contract))
      PUSH(arena, kept->absences, *absence);
  }
}

static Trial second_opinion(Machine *machine, Guesses guesses, unsigned attempt, Trial first) {
  Trial second = {0};
  if (machine->knows_shape && !machine->has_guessed)
    return first;
  machine->guesses = guesses;
  machine->prefers_flat = attempt < 2;
  machine->found = &second;
  run_guesses(machine, attempt < 2 ? 2 : attempt);
  return second;
}

const Trial *trial_of(Subject *subject) {
  if (subject->trial)
    return subject->trial;
  subject->trial = NEW(subject->graph->arena, Trial);
  if (!subject->root->is_kernel || !subject->may_try || !deserves_trial(subject))
    return subject->trial;
  Plan plan = plan_trial(subject);
  Trial first = {0};
  Machine machine = {.plan = &plan, .graph = subject->graph, .found = &first};
  unsigned attempt = run_guesses(&machine, 0);
  bool has_guessed_short_rows = !machine.knows_shape && machine.block_size[0] < WARP_SIZE;
  if (first.conflicts.count) {
    Trial second = second_opinion(&machine, GUESSES_ROUND, attempt, first);
    keep_conflicts(&machine, &first, &second, subject->trial);
  }
  if (first.absences.count) {
    Trial second = second_opinion(&machine, GUESSES_ODD_AGAIN, attempt, first);
    keep_absences(&machine, &first, &second, has_guessed_short_rows, subject->trial);
  }
  return subject->trial;
}
