// Launches from the device. Each child runs alone, once its parent's grid has ended: one of the
// orders that CUDA allows, since no thread can wait for a child.
#include "verifier/sim/machine/machine.h"

#include <string.h>

// cudaStreamTailLaunch in cuda_device_runtime_api.h, and the most that a launch can pass.
enum { TAIL_STREAM = 3, LARGEST_PARAMETERS = 4096 };

static void read_sides(const Step *step, unsigned lane, size_t index, uint32_t *sides) {
  PassedList arguments = step->op->arguments;
  if (index < arguments.count && arguments.items[index].size == 3 * sizeof *sides)
    memcpy(sides, place_of(step->warp, step->frame, arguments.items[index], lane),
           3 * sizeof *sides);
}

static bool would_be_refused(const ChildLaunch *child) {
  SeenLaunch shape = {.record = child->record};
  return !child->kernel || !block_count(&shape) || !block_size(&shape) ||
         block_size(&shape) > SIM_LARGEST_BLOCK || !blocks_of_sm(1, child->dynamic_shared);
}

uint64_t prepare_child(const Step *step, unsigned lane) {
  Machine *machine = step->machine;
  const Grid *parent = step->warp->block->grid;
  ChildLaunch child = {
      parent->executable->module, .record.cluster = {1, 1, 1}, .serial = parent->serial,
      .dynamic_shared = (uint32_t)argument_of(step, lane, 3), .depth = parent->depth + 1};
  const WatchPlan *plan = child.module->plan;
  EACH (kernel, plan->kernels)
    if (argument_of(step, lane, 0) ==
        address_in(IN_FUNCTIONS, (uint64_t)(kernel->function - plan->ptx.functions.items)))
      child.kernel = kernel;
  read_sides(step, lane, 1, child.record.grid);
  read_sides(step, lane, 2, child.record.block);
  if (would_be_refused(&child)) {
    stop_for_lack(machine, "the errors of a launch from the device");
    return 0;
  }
  child.parameters = allocate(machine, LARGEST_PARAMETERS, false);
  PUSH(machine->arena, machine->children, child);
  return child.parameters;
}

uint64_t launch_child(const Step *step, unsigned lane) {
  Machine *machine = step->machine;
  machine->observation->unmodelled =
      "the simulator does not model the overlap of launches from the device";
  for (size_t i = machine->children.count; i--;) {
    ChildLaunch *child = &machine->children.items[i];
    if (child->parameters != argument_of(step, lane, 0))
      continue;
    child->is_launched = true;
    child->is_tail = argument_of(step, lane, 1) == TAIL_STREAM;
    break;
  }
  return 0;
}

// A grid counts as running until its own children have ended, so the deepest go first.
bool take_child(Machine *machine, uint32_t serial, ChildLaunch *child) {
  ChildLaunch *next = NULL;
  EACH (each, machine->children)
    if (each->is_launched && each->serial == serial &&
        (!next || 2 * each->depth - each->is_tail > 2 * next->depth - next->is_tail))
      next = each;
  if (!next)
    return false;
  *child = *next;
  memmove(next, next + 1, (size_t)(&LAST(machine->children) - next) * sizeof *next);
  machine->children.count--;
  return true;
}
