// Runs the blocks of one grid on several cores, where none can tell in what order they run. The
// work is cut into shifts in the same way for any number of cores. Each shift has copies of all
// that it could change, and the recorder hears them in order, so the findings are the same too.
#include "verifier/sim/machine/machine.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

// The work of a shift is counted in steps of warps, and entries of its journal weigh more.
enum {
  SHIFTS = SIM_MULTIPROCESSORS,
  STEPS_BEFORE_CREW = 1 << 13,
  WORK_OF_A_SHIFT = 1 << 15,
  WORK_OF_AN_ENTRY = 4,
  MOST_BLOCKS_OF_A_SHIFT = 64,
};

typedef struct {
  Machine machine;
  Observation observation;
  Recorder recorder;
  SeenLaunch launch;
  Executable executable;
  Grid grid; // Its blocks are those that have not ended.
  Journal journal;
  ThreadBlock *resumed; // May be NULL.
  uint64_t new_blocks, work, ended_blocks;
  bool has_waited;
  sem_t is_done;
} Shift;

struct Crew {
  Shift shifts[SHIFTS];
  unsigned count;
  atomic_uint next;
  uint32_t serial; // Of the grid that the rest is about.
  uint64_t work, ended_blocks;
  size_t races; // That had been seen before it.
};

static size_t count_races(const Machine *machine) {
  return machine->recorder ? races_so_far(machine->recorder->detector).count : 0;
}

bool suits_crew(const Machine *machine) {
  if (!machine->jobs || machine->grids.count != 1 || machine->memory.registered.count)
    return false;
  const Grid *grid = machine->grids.items[0];
  return grid->executable->has_lone_blocks && grid->steps >= STEPS_BEFORE_CREW &&
         cluster_size(grid->launch) == 1 &&
         grid->blocks.count + block_count(grid->launch) - grid->started > 1;
}

// Until it ends, waits or has done a shift's work.
static void work_on(Shift *shift, ThreadBlock *block) {
  Machine *machine = &shift->machine;
  uint64_t work = 0;
  block->grid = &shift->grid;
  while (block->warps_alive && work < WORK_OF_A_SHIFT && !shift->has_waited &&
         !machine->has_stopped) {
    size_t entries = shift->journal.entries.count;
    uint64_t steps = run_block(machine, block);
    work += steps + (shift->journal.entries.count - entries) * WORK_OF_AN_ENTRY;
    machine->time += LONGEST_TURN;
    shift->has_waited = machine->has_yielded || steps == block->warp_count;
  }
  shift->work += work;
  if (block->warps_alive)
    return;
  shift->grid.blocks.count--;
  shift->ended_blocks++;
  free_block(machine, block);
}

// False if none was left.
static bool take_shift(Crew *crew) {
  unsigned index = crew->next++;
  if (index >= crew->count)
    return false;
  Shift *shift = &crew->shifts[index];
  if (shift->resumed) {
    PUSH(shift->machine.arena, shift->grid.blocks, shift->resumed);
    work_on(shift, shift->resumed);
  }
  for (uint64_t i = 0; i < shift->new_blocks; i++) {
    start_cluster(&shift->machine, &shift->grid);
    work_on(shift, LAST(shift->grid.blocks));
  }
  sem_post(&shift->is_done);
  return true;
}

static void *take_shifts(void *crew) {
  while (take_shift(crew))
    continue;
  return NULL;
}

static Shift *add_shift(Machine *machine, const Grid *grid) {
  Shift *shift = &machine->crew->shifts[machine->crew->count++];
  Shift last = *shift;
  *shift = (Shift){*machine,
                   *machine->observation,
                   .launch = *grid->launch,
                   .executable = *grid->executable,
                   .grid = *grid,
                   .journal = last.journal};
  shift->grid.launch = &shift->launch;
  shift->grid.executable = &shift->executable;
  shift->grid.blocks = last.grid.blocks;
  shift->grid.blocks.count = 0;
  shift->journal.stray.size = 0;
  Machine *own = &shift->machine;
  own->arena = shift->journal.arena;
  own->observation = &shift->observation;
  own->journal = &shift->journal;
  own->random = next_random(machine);
  own->instructions = own->changes = own->exits = 0;
  own->has_yielded = false;
  if (machine->recorder)
    *(own->recorder = &shift->recorder) = *machine->recorder;
  sem_init(&shift->is_done, 0, 0);
  return shift;
}

static void plan_shifts(Machine *machine, Grid *grid) {
  Crew *crew = machine->crew;
  crew->count = crew->next = 0;
  while (crew->count < SHIFTS && grid->blocks.count) {
    ThreadBlock *block = grid->blocks.items[--grid->blocks.count];
    add_shift(machine, grid)->resumed = block;
  }
  uint64_t left = block_count(grid->launch) - grid->started;
  uint64_t each = crew->work ? WORK_OF_A_SHIFT * crew->ended_blocks / crew->work : 0;
  each = each < MOST_BLOCKS_OF_A_SHIFT ? each : MOST_BLOCKS_OF_A_SHIFT;
  each = each < left / SHIFTS ? each : left / SHIFTS;
  each += !each;
  for (; crew->count < SHIFTS && left >= each; left -= each) {
    add_shift(machine, grid)->new_blocks = each;
    grid->started += each;
    machine->blocks_made += (uint32_t)each;
  }
}

static void take_stop(Machine *machine, Grid *grid, const Shift *shift) {
  machine->has_stopped = true;
  machine->fault = grid->launch->fault = shift->machine.fault;
  if (machine->fault)
    grid->launch->fault_detail = arena_strdup(machine->arena, shift->launch.fault_detail);
  else
    machine->lacking_grid = grid;
  if (!machine->observation->trouble && shift->observation.trouble)
    machine->observation->trouble = arena_strdup(machine->arena, shift->observation.trouble);
  if (machine->recorder && shift->journal.stray.size)
    record_stray_access(machine->recorder, grid->number, shift->journal.stray);
}

static void take_results(Machine *machine, Grid *grid, Shift *shift) {
  Executable *executable = grid->executable;
  executable->events += read_journal(machine, &shift->journal);
  executable->has_failed_screen |= shift->executable.has_failed_screen;
  executable->has_lone_blocks &= !shift->has_waited;
  machine->crew->work += shift->work;
  machine->crew->ended_blocks += shift->ended_blocks;
  machine->instructions += shift->machine.instructions;
  machine->changes += shift->machine.changes;
  machine->has_unrepeatable_effect |= shift->machine.has_unrepeatable_effect;
  machine->exits += shift->machine.exits;
  machine->time = shift->machine.time > machine->time ? shift->machine.time : machine->time;
  if (machine->recorder &&
      shift->recorder.tally.sampling_level > machine->recorder->tally.sampling_level)
    machine->recorder->tally.sampling_level = shift->recorder.tally.sampling_level;
  if (shift->machine.has_stopped && !machine->has_stopped)
    take_stop(machine, grid, shift);
  EACH (block, shift->grid.blocks) {
    (*block)->grid = grid;
    PUSH(machine->arena, grid->blocks, *block);
  }
  sem_destroy(&shift->is_done);
}

static Crew *crew_for(Machine *machine, const Grid *grid) {
  if (!machine->crew) {
    machine->crew = NEW(&machine->scratch, Crew);
    for (unsigned i = 0; i < SHIFTS; i++)
      machine->crew->shifts[i].journal.arena = arena_child(&machine->scratch);
  }
  Crew *crew = machine->crew;
  if (crew->serial != grid->serial) {
    crew->serial = grid->serial;
    crew->work = crew->ended_blocks = 0;
    crew->races = count_races(machine);
    // Shifts must find all code decoded.
    EACH (index, grid->executable->planned->reachable)
      code_of(machine->arena, grid->executable, &grid->launch->plan->ptx.functions.items[*index]);
  }
  return crew;
}

void run_crew(Machine *machine) {
  Grid *grid = machine->grids.items[0];
  Crew *crew = crew_for(machine, grid);
  restart_survey(machine);
  plan_shifts(machine, grid);
  pthread_t threads[SHIFTS];
  unsigned count = 0;
  while (count + 1 < machine->jobs && count + 1 < crew->count &&
         !pthread_create(&threads[count], NULL, take_shifts, crew))
    count++;
  for (Shift *shift = crew->shifts; shift < crew->shifts + crew->count; shift++) {
    while (sem_trywait(&shift->is_done))
      if (!take_shift(crew) && !sem_wait(&shift->is_done))
        break;
    take_results(machine, grid, shift);
  }
  while (count)
    pthread_join(threads[--count], NULL);
  // What a race leaves in memory must not depend on the cores.
  grid->executable->has_lone_blocks &= count_races(machine) == crew->races;
}
