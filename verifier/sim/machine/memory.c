// Allocations, and the check of every address.
#include "verifier/judge/evidence.h"
#include "verifier/sim/machine/machine.h"

#include <inttypes.h>
#include <sys/mman.h>

// The gap after each allocation catches an overrun. Only large ones are used again, so that an
// address seldom has two owners.
enum { ALIGNMENT = 256, GAP = 256, PAGE = 1 << 16, LARGE = 64 << 20 };

uint64_t allocate(Machine *machine, uint64_t size, bool is_on_host) {
  Memory *memory = &machine->memory;
  uint64_t alignment = size >= PAGE ? PAGE : ALIGNMENT;
  uint64_t start = (memory->top + GAP + alignment - 1) / alignment * alignment;
  if (size > usable_memory(memory->span) - memory->in_use || start + size > memory->span)
    return 0;
  memory->top = start + size;
  memory->in_use += size;
  MemoryRecord record = {memory->base + start, size, is_on_host};
  PUSH(machine->arena, memory->allocations, (Allocation){.record = record});
  if (machine->recorder)
    record_memory(machine->recorder, record);
  return record.address;
}

// The last that starts at or before the address, or NULL.
static Allocation *nearest_allocation(const Memory *memory, uint64_t address) {
  size_t low = 0, high = memory->allocations.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (memory->allocations.items[middle].record.address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? &memory->allocations.items[low - 1] : NULL;
}

bool release(Machine *machine, uint64_t address) {
  Memory *memory = &machine->memory;
  Allocation *allocation = nearest_allocation(memory, address);
  if (!allocation || allocation->is_freed || allocation->record.address != address)
    return false;
  uint64_t size = allocation->record.size, start = address - memory->base;
  allocation->is_freed = true;
  memory->in_use -= size;
  if (size >= PAGE)
    madvise(memory->bytes + start, size / PAGE * PAGE, MADV_REMOVE);
  while (memory->allocations.count && LAST(memory->allocations).is_freed &&
         LAST(memory->allocations).record.size >= LARGE)
    memory->top =
        memory->allocations.items[--memory->allocations.count].record.address - memory->base - GAP;
  return true;
}

static bool holds(const Allocation *allocation, uint64_t address) {
  return !allocation->is_freed && address - allocation->record.address < allocation->record.size;
}

Allocation *find_allocation(Memory *memory, uint64_t address) {
  bool is_recent = memory->recent < memory->allocations.count &&
                   holds(&memory->allocations.items[memory->recent], address);
  Allocation *found =
      is_recent ? &memory->allocations.items[memory->recent] : nearest_allocation(memory, address);
  if (!found || !holds(found, address))
    return NULL;
  memory->recent = (size_t)(found - memory->allocations.items);
  // The threads of a crew share it.
  if (__atomic_load_n(&found->toucher, __ATOMIC_RELAXED) != memory->toucher)
    __atomic_store_n(&found->toucher, memory->toucher, __ATOMIC_RELAXED);
  return found;
}

void stop_with_fault(const Step *step, unsigned lane, int status, const char *deed) {
  Machine *machine = step->machine;
  const ThreadBlock *block = step->warp->block;
  SeenLaunch *launch = block->grid->launch;
  if (machine->has_stopped)
    return;
  machine->has_stopped = true;
  machine->fault = launch->fault = status;
  launch->fault_detail = arena_printf(
      machine->arena, "thread %u of block %s %s at %s", thread_of(step->warp, lane),
      describe_index(machine->arena, (uint32_t)block->rank, launch->record.grid), deed,
      describe_line(machine->arena, source_place(launch->plan, step->op->statement->location)));
}

void stop_for_lack(Machine *machine, const char *what) {
  if (!machine->has_stopped && !machine->observation->trouble)
    machine->observation->trouble = arena_printf(machine->arena, "the simulator lacks %s", what);
  machine->has_stopped = true;
}

static const char *describe_stray(const Step *step, uint64_t address) {
  Arena *arena = step->machine->arena;
  const Grid *grid = step->warp->block->grid;
  unsigned rank = rank_of_owner(step->warp->block, address);
  if (address >> WINDOW_SHIFT == IN_SHARED && rank >= cluster_size(grid->launch) &&
      rank < LARGEST_CLUSTER)
    return arena_printf(arena, "the shared memory of block %u, in a cluster of %u,", rank,
                        cluster_size(grid->launch));
  if (address >> WINDOW_SHIFT == IN_SHARED)
    return arena_printf(arena, "byte %d of %u bytes of shared memory",
                        (int32_t)((uint32_t)address - SIM_RESERVED_SHARED),
                        grid->shared_size - SIM_RESERVED_SHARED);
  if (address >> WINDOW_SHIFT == IN_LOCAL)
    return "a place outside its own stack";
  const Memory *memory = &step->machine->memory;
  const Allocation *nearest =
      address - memory->base < memory->span ? nearest_allocation(memory, address) : NULL;
  if (!nearest)
    return arena_printf(arena, "address 0x%" PRIx64 ", outside every allocation,", address);
  return arena_printf(arena, "byte %" PRIu64 " of %s allocation of %" PRIu64,
                      address - nearest->record.address, nearest->is_freed ? "a freed" : "an",
                      nearest->record.size);
}

static char *within(char *bytes, uint64_t limit, uint64_t offset, unsigned size) {
  return offset < limit && size <= limit - offset ? bytes + offset : NULL;
}

static char *translate(const Step *step, unsigned lane, uint64_t address, unsigned size) {
  const Warp *warp = step->warp;
  const Grid *grid = warp->block->grid;
  uint64_t offset = low_bits(address, WINDOW_SHIFT);
  if (address >> WINDOW_SHIFT == IN_SHARED && offset >> RANK_SHIFT) {
    bool is_outside = (offset >> RANK_SHIFT) > cluster_size(grid->launch);
    if (is_outside && offset >> RANK_SHIFT <= LARGEST_CLUSTER)
      step->machine->missing_rank = rank_of_owner(warp->block, offset);
    return is_outside ? NULL
                      : within(warp->block->cluster[rank_of_owner(warp->block, offset)]->shared,
                               grid->shared_size, offset_in_block(offset), size);
  }
  if (address >> WINDOW_SHIFT == IN_SHARED)
    return within(warp->block->shared, grid->shared_size, offset, size);
  if (address >> WINDOW_SHIFT == IN_LOCAL)
    return warp->stacks ? within(warp->stacks + (size_t)lane * warp->stack_size, warp->stack_size,
                                 offset, size)
                        : NULL;
  if (address >> WINDOW_SHIFT == IN_PARAMETERS)
    return within(grid->parameters, grid->executable->parameter_size, offset, size);
  Memory *memory = &step->machine->memory;
  const Allocation *allocation = find_allocation(memory, address);
  if (!allocation)
    return memory->made_up ? made_up_bytes(memory->made_up, address)
                           : registered_bytes(step->machine, address, size);
  return within(memory->bytes + (allocation->record.address - memory->base),
                allocation->record.size, address - allocation->record.address, size);
}

char *bytes_at(const Step *step, unsigned lane, uint64_t address, unsigned size) {
  char *bytes = translate(step, lane, address, size);
  if (bytes && !(address & (size - 1)))
    return bytes;
  if (!bytes && step->machine->journal)
    step->machine->journal->stray = (MemoryRange){address, size};
  else if (!bytes && step->machine->recorder)
    record_stray_access(step->machine->recorder, step->warp->block->grid->number,
                        (MemoryRange){address, size});
  stop_with_fault(step, lane, bytes ? STATUS_MISALIGNED : STATUS_ILLEGAL_ADDRESS,
                  arena_printf(step->machine->arena, "would access %u bytes at %s", size,
                               bytes ? "an address that is no multiple of that"
                                     : describe_stray(step, address)));
  return NULL;
}
