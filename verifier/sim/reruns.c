// Tests that time a kernel launch it again and again. A launch that has the same arguments and
// finds the same bytes as an earlier one can show nothing new, unless other work may overlap it. So
// it is not run, and memory gets what the earlier one left.
#include "verifier/sim/server.h"

#include <string.h>
#include <xxhash.h>

// A launch is worth keeping if running it costs far more than hashing what it touches.
enum { FEWEST_INSTRUCTIONS = 1 << 20, BYTES_OF_AN_INSTRUCTION = 4, MOST_BYTES_KEPT = 256 << 20 };

typedef struct {
  MemoryRange range;
  XXH128_hash_t before;
  const char *after; // NULL if it stays as it was.
} Touched;

struct Rerun {
  Arena *arena; // For the bytes.
  VEC(Touched) touched;
  bool has_outcome;
  uint64_t bytes_kept, nanoseconds;
  unsigned misses, pause; // Inputs that keep changing are looked at ever more seldom.
};

static char *bytes_of(const Memory *memory, MemoryRange range) {
  return memory->bytes + (range.address - memory->base);
}

static Rerun **slot_for(Server *server, const Grid *grid) {
  const uint64_t key[] = {(uintptr_t)grid->launch, grid->dynamic_shared,
                          XXH3_64bits(grid->parameters, grid->executable->parameter_size)};
  return (Rerun **)map_slot(server->machine.arena, &server->reruns.known, key, sizeof key);
}

static bool runs_alone(const Server *server, const Grid *grid) {
  const Machine *machine = &server->machine;
  const TimedStep *step =
      machine->recorder ? machine->recorder->origins.items[grid->number].step : NULL;
  return machine->grids.count == 1 && server->activity & HOST_WAITS && !grid->predecessor &&
         !machine->memory.has_taint && !machine->memory.registered.count &&
         (!machine->recorder || (step && overlaps_nothing(step)));
}

static void forget_outcome(Reruns *reruns, Rerun *rerun) {
  arena_free(rerun->arena);
  reruns->bytes_kept -= rerun->bytes_kept;
  rerun->bytes_kept = rerun->has_outcome = 0;
}

// Returns whether all are as they were. One that has been freed is left out.
static bool hash_inputs(Memory *memory, Rerun *rerun) {
  bool are_same = rerun->has_outcome;
  size_t kept = 0;
  EACH (touched, rerun->touched) {
    const Allocation *live = find_allocation(memory, touched->range.address);
    if (!live || live->record.address != touched->range.address ||
        live->record.size != touched->range.size)
      continue;
    XXH128_hash_t now = XXH3_128bits(bytes_of(memory, touched->range), touched->range.size);
    are_same &= XXH128_isEqual(now, touched->before);
    touched->before = now;
    rerun->touched.items[kept++] = *touched;
  }
  are_same &= kept == rerun->touched.count;
  rerun->touched.count = kept;
  return are_same;
}

static void repeat_outcome(Machine *machine, Grid *grid, const Rerun *rerun) {
  EACH (touched, rerun->touched)
    if (touched->after)
      memcpy(bytes_of(&machine->memory, touched->range), touched->after, touched->range.size);
  machine->time += rerun->nanoseconds;
  abandon_grid(machine, grid);
}

void begin_or_repeat_launch(Server *server) {
  Machine *machine = &server->machine;
  Reruns *reruns = &server->reruns;
  Grid *grid = machine->grids.count ? machine->grids.items[0] : NULL;
  if (!grid || !runs_alone(server, grid)) {
    reruns->grid = NULL;
    return;
  }
  if (grid->started)
    return;
  Rerun *rerun = grid->executable->has_costly_launch ? *slot_for(server, grid) : NULL;
  if (rerun && rerun->pause) {
    rerun->pause--;
    return;
  }
  if (rerun && hash_inputs(&machine->memory, rerun)) {
    rerun->misses = 0;
    repeat_outcome(machine, grid, rerun);
    return;
  }
  if (rerun) {
    rerun->pause = rerun->has_outcome ? (1U << rerun->misses++ % 16) - 1 : 0;
    forget_outcome(reruns, rerun);
  }
  reruns->grid = grid;
  reruns->instructions = machine->instructions;
  reruns->time = machine->time;
  machine->memory.toucher = grid->serial;
  machine->has_unrepeatable_effect = false;
}

static bool was_touched(const Grid *grid, const Allocation *allocation) {
  return allocation->toucher == grid->serial && allocation->record.address != grid->workspace;
}

// Returns whether the list, and so its hashes, held them all.
static bool list_touched(Machine *machine, const Grid *grid, Rerun *rerun) {
  size_t count = 0;
  bool was_whole = true;
  EACH (allocation, machine->memory.allocations) {
    if (!was_touched(grid, allocation))
      continue;
    if (count == rerun->touched.count)
      PUSH(machine->arena, rerun->touched, (Touched){0});
    MemoryRange *range = &rerun->touched.items[count++].range;
    was_whole &= range->address == allocation->record.address;
    *range = (MemoryRange){allocation->record.address, allocation->record.size};
  }
  rerun->touched.count = count;
  return was_whole;
}

static bool keep_outcome(Reruns *reruns, const Memory *memory, Rerun *rerun) {
  EACH (touched, rerun->touched) {
    const char *bytes = bytes_of(memory, touched->range);
    size_t size = touched->range.size;
    touched->after = NULL;
    if (XXH128_isEqual(XXH3_128bits(bytes, size), touched->before))
      continue;
    if (reruns->bytes_kept + size > MOST_BYTES_KEPT)
      return false;
    touched->after = memcpy(arena_alloc(rerun->arena, size), bytes, size);
    reruns->bytes_kept += size;
    rerun->bytes_kept += size;
  }
  return true;
}

// The program's own threads may change the host's memory at any time.
static bool is_worth_keeping(const Machine *machine, const Grid *grid, uint64_t instructions) {
  uint64_t bytes = 0;
  if (instructions < FEWEST_INSTRUCTIONS || machine->has_unrepeatable_effect)
    return false;
  EACH (allocation, machine->memory.allocations) {
    if (was_touched(grid, allocation) && allocation->record.is_on_host)
      return false;
    bytes += was_touched(grid, allocation) ? allocation->record.size : 0;
  }
  return bytes / BYTES_OF_AN_INSTRUCTION <= instructions;
}

void keep_ended_launch(Server *server) {
  Machine *machine = &server->machine;
  Reruns *reruns = &server->reruns;
  const Grid *grid = reruns->grid;
  if (machine->grids.count && !machine->has_stopped)
    return;
  reruns->grid = NULL;
  if (!grid || machine->has_stopped ||
      !is_worth_keeping(machine, grid, machine->instructions - reruns->instructions))
    return;
  grid->executable->has_costly_launch = true;
  Rerun **slot = slot_for(server, grid);
  bool was_hashed = *slot;
  if (!was_hashed)
    (*slot = NEW(machine->arena, Rerun))->arena = arena_child(machine->arena);
  Rerun *rerun = *slot;
  rerun->nanoseconds = machine->time - reruns->time;
  rerun->has_outcome = list_touched(machine, grid, rerun) && was_hashed &&
                       keep_outcome(reruns, &machine->memory, rerun);
}
