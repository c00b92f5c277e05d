// Work that the simulator cannot run leaves wrong values. Nothing that may rest on them is
// confirmed.
#include "verifier/sim/server.h"

#include <string.h>

void taint_all(Memory *memory) {
  memory->has_taint = true;
  EACH (allocation, memory->allocations)
    allocation->is_tainted = true;
}

void pass_taint_by_copy(Memory *memory, TransferRecord copy) {
  const Allocation *from = memory->has_taint ? find_allocation(memory, copy.read.address) : NULL;
  Allocation *to = from ? find_allocation(memory, copy.written.address) : NULL;
  if (to)
    to->is_tainted |= from->is_tainted;
}

// Gives each allocation that the launch names its taint, and returns whether any has one.
static bool share_taint(Memory *memory, const Grid *grid) {
  const Executable *executable = grid->executable;
  VEC(uint64_t) pointers = {0};
  Arena scratch = {0};
  for (size_t at = 0; at + sizeof(uint64_t) <= executable->parameter_size; at += sizeof(uint64_t)) {
    PUSH(&scratch, pointers, 0);
    memcpy(&LAST(pointers), grid->parameters + at, sizeof(uint64_t));
  }
  EACH (variable, executable->module->plan->ptx.variables) {
    PUSH(&scratch, pointers, 0);
    // Those of a string's literal have a name that no source can.
    if ((*variable)->space == PTX_SPACE_GLOBAL && *(*variable)->name != '$')
      find_address(executable->module, (*variable)->name, &LAST(pointers));
  }
  bool is_tainted = false;
  EACH (pointer, pointers) {
    Allocation *allocation = find_allocation(memory, *pointer);
    if (allocation)
      is_tainted |= allocation->is_tainted |= grid->launch->is_tainted;
  }
  arena_free(&scratch);
  return is_tainted;
}

void pass_taint_by_launch(Memory *memory, const Grid *grid) {
  if (!memory->has_taint || !share_taint(memory, grid))
    return;
  grid->launch->is_tainted = true;
  share_taint(memory, grid);
}

// What the launch did before that is real.
void give_up_launch(Server *server, Grid *grid) {
  Machine *machine = &server->machine;
  bool was_tainted = grid->launch->is_tainted;
  machine->memory.has_taint = grid->launch->is_tainted = true;
  share_taint(&machine->memory, grid);
  grid->launch->is_tainted = was_tainted;
  grid->launch->obstacle = machine->observation->trouble;
  abandon_grid(machine, grid);
  EACH (other, machine->grids)
    if (*other != grid)
      pass_taint_by_launch(&machine->memory, *other);
  machine->has_stopped = false;
  machine->lacking_grid = NULL;
}
