// Starts blocks, and gives each resident warp a turn in each round. Only a few blocks run at first,
// which keeps their state in the processor's cache; more start when those seem to wait.
#include "verifier/sim/machine/machine.h"

#include <string.h>

enum {
  STEPS_OF_A_SHARE = 1 << 16,
  ROUNDS_BEFORE_MORE_BLOCKS = 256,
  ROUNDS_BEFORE_MADE_UP_COPIES = 16,
  LONGEST_ROUND_NANOSECONDS = 1 << 20,
  WORKSPACE_SIZE = 256,
};

void start_grid(Machine *machine, Grid grid) {
  grid.wanted = 2 + next_random(machine) % 3;
  if (grid.launch->record.is_cooperative)
    grid.workspace = allocate(machine, WORKSPACE_SIZE, false);
  Grid *kept = NEW(machine->arena, Grid);
  *kept = grid;
  PUSH(machine->arena, machine->grids, kept);
  restart_survey(machine);
}

const Grid *predecessor_of(const Machine *machine, const Grid *grid) {
  EACH (other, machine->grids)
    if ((*other)->serial == grid->predecessor)
      return *other;
  return NULL;
}

static bool has_triggered(const Grid *grid) {
  EACH (block, grid->blocks)
    for (const Warp *warp = (*block)->warps; warp < (*block)->warps + (*block)->warp_count; warp++)
      if (warp->alive && !warp->has_triggered)
        return false;
  return grid->started == block_count(grid->launch);
}

// As on a GPU, an older launch has first claim on the room. Returns whether there is room left for
// a block that has not started.
static bool start_blocks(Machine *machine) {
  double room = SIM_MULTIPROCESSORS;
  bool could_start_more = false;
  EACH (each, machine->grids)
    room -= (double)(*each)->blocks.count /
            blocks_of_sm(block_size((*each)->launch), (*each)->shared_size - SIM_RESERVED_SHARED);
  EACH (each, machine->grids) {
    Grid *grid = *each;
    unsigned per_sm =
        blocks_of_sm(block_size(grid->launch), grid->shared_size - SIM_RESERVED_SHARED);
    uint64_t left = block_count(grid->launch) - grid->started,
             fitting = room > 0 ? (uint64_t)(room * per_sm + 1e-6) : 0;
    uint64_t claimed = left < fitting ? left : fitting;
    room -= (double)claimed / per_sm;
    const Grid *predecessor = predecessor_of(machine, grid);
    unsigned size = cluster_size(grid->launch);
    claimed = predecessor && !has_triggered(predecessor) ? 0 : claimed;
    for (; claimed >= size && grid->blocks.count < grid->wanted; claimed -= size)
      start_cluster(machine, grid);
    could_start_more |= claimed >= size;
  }
  return could_start_more;
}

static uint64_t run_grid(Machine *machine, Grid *grid) {
  uint64_t steps = 0, first = next_random(machine) >> 32;
  for (size_t i = 0; i < grid->blocks.count; i++)
    steps += run_block(machine, grid->blocks.items[(first + i) % grid->blocks.count]);
  grid->steps += steps;
  if (machine->has_stopped && !machine->fault && !machine->lacking_grid)
    machine->lacking_grid = grid;
  size_t kept = 0, size = cluster_size(grid->launch);
  for (size_t at = 0; at < grid->blocks.count; at += size) {
    ThreadBlock **cluster = &grid->blocks.items[at];
    if (is_cluster_alive(*cluster)) {
      memmove((void *)&grid->blocks.items[kept], (const void *)cluster, size * sizeof *cluster);
      kept += size;
      continue;
    }
    for (size_t rank = 0; rank < size; rank++)
      land_last_copies(machine, cluster[rank]);
    for (size_t rank = 0; rank < size; rank++)
      free_block(machine, cluster[rank]);
    machine->rounds_since_block_ended = 0;
  }
  grid->blocks.count = kept;
  return steps;
}

static void retire_grids(Machine *machine) {
  size_t kept = 0;
  EACH (each, machine->grids) {
    Grid *grid = *each;
    bool outlasts_predecessor = true;
    for (size_t i = 0; i < kept; i++)
      outlasts_predecessor &= machine->grids.items[i]->serial != grid->predecessor;
    if (grid->blocks.count || grid->started < block_count(grid->launch) || !outlasts_predecessor) {
      machine->grids.items[kept++] = grid;
      continue;
    }
    PUSH(machine->arena, machine->ended, grid->serial);
    if (machine->recorder)
      close_arrivals(&machine->recorder->arrivals, grid->number, true);
  }
  machine->grids.count = kept;
}

// Threads that only watch the clock would take minutes, so time speeds up while nothing else
// happens.
static void pass_time(Machine *machine, bool is_quiet) {
  machine->round_time =
      is_quiet && machine->host_waits ? machine->round_time + machine->round_time / 8 : 0;
  if (machine->round_time < LONGEST_TURN)
    machine->round_time = LONGEST_TURN;
  if (machine->round_time > LONGEST_ROUND_NANOSECONDS)
    machine->round_time = LONGEST_ROUND_NANOSECONDS;
  machine->time += machine->round_time;
}

Progress run_grids(Machine *machine) {
  for (uint64_t steps = 0; steps < STEPS_OF_A_SHARE && machine->grids.count &&
                           !machine->ended.count && !machine->has_stopped;
       steps++) {
    if (suits_crew(machine)) {
      run_crew(machine);
      retire_grids(machine);
      break;
    }
    bool could_start_more = start_blocks(machine);
    uint64_t changes = machine->changes, exits = machine->exits, first = next_random(machine) >> 32;
    for (size_t i = 0; i < machine->grids.count; i++)
      steps += run_grid(machine, machine->grids.items[(first + i) % machine->grids.count]);
    retire_grids(machine);
    bool is_quiet = changes == machine->changes && exits == machine->exits;
    machine->quiet_rounds = is_quiet ? machine->quiet_rounds + 1 : 0;
    if (machine->quiet_rounds > (machine->has_spent_turn ? ROUNDS_BEFORE_MADE_UP_COPIES : 0))
      is_quiet = !complete_open_phase(machine);
    machine->has_spent_turn = false;
    pass_time(machine, is_quiet && !could_start_more);
    machine->rounds_since_block_ended++;
    bool wants_more = (is_quiet && machine->has_yielded) ||
                      machine->rounds_since_block_ended % ROUNDS_BEFORE_MORE_BLOCKS == 0;
    machine->has_yielded = false;
    EACH (grid, machine->grids)
      if (wants_more && (*grid)->blocks.count >= (*grid)->wanted)
        (*grid)->wanted *= 2;
    if (exits != machine->exits)
      restart_survey(machine);
    else if (!could_start_more && !machine->has_stopped && proves_stall(machine))
      return MACHINE_IS_STALLED;
  }
  return MACHINE_GOES_ON;
}

void abandon_grid(Machine *machine, Grid *grid) {
  EACH (block, grid->blocks)
    free_block(machine, *block);
  grid->blocks.count = 0;
  grid->started = block_count(grid->launch);
  if (machine->recorder)
    close_arrivals(&machine->recorder->arrivals, grid->number, false);
  restart_survey(machine);
}

void drop_grids(Machine *machine) {
  EACH (grid, machine->grids) {
    (*grid)->launch->is_unfinished = true;
    EACH (block, (*grid)->blocks)
      free_block(machine, *block);
  }
  machine->grids.count = machine->children.count = 0;
  restart_survey(machine);
}

void free_scratch(Machine *machine) {
  arena_free(&machine->scratch);
  machine->read_notes = NULL;
  machine->crew = NULL;
  machine->lacking_grid = NULL;
  memset(&machine->printed, 0, sizeof machine->printed);
  memset(&machine->memory.borrowed, 0, sizeof machine->memory.borrowed);
}
