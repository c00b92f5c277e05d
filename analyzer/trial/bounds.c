// An index beyond its array shows a wrong guess: of the block's shape, or of a size on the way.
#include "analyzer/trial/machine.h"

static bool leaves_its_row(Machine *machine, const Value *step, unsigned thread) {
  if (step->op != OP_ELEMENT || step->operands[0]->op != OP_ELEMENT || !step->number)
    return false;
  Cell index = cell_of(column_of(machine, step->operands[1]), thread);
  int64_t length = step->operands[0]->number / step->number;
  return !index.taint && length > 1 && index.number >= length;
}

static bool leaves_its_variable(Machine *machine, const Value *root, Cell address) {
  return root->op == OP_GLOBAL && root->variable->size && !address.taint &&
         (uint64_t)address.number - (uint64_t)cell_of(column_of(machine, root), 0).number >=
             (uint64_t)root->variable->size;
}

// Behind a guessed test, the shape is to blame only if the thread's number alone makes the index,
// and no such test can have been meant to keep the higher threads out.
static bool grows_with_block(const Machine *machine, const Value *access, const Value *index) {
  return !index->defined_in && !machine->visits[access->block->id].may_bound_threads;
}

bool is_in_bounds(Machine *machine, const Value *access, Cell address, unsigned thread) {
  const Value *pointer = access->operands[0], *step = pointer;
  bool is_within = true, blames_shape = false;
  for (; step->op == OP_ELEMENT || step->op == OP_OFFSET; step = step->operands[0]) {
    if (!leaves_its_row(machine, step, thread))
      continue;
    is_within &= !machine->doubts[thread];
    blames_shape |=
        !machine->doubts[thread] || (grows_with_block(machine, access, step->operands[1]) &&
                                     !leaves_its_row(machine, step, machine->begin));
  }
  if (leaves_its_variable(machine, step, address)) {
    Cell lowest = cell_of(column_of(machine, pointer), machine->begin);
    is_within = false;
    blames_shape |=
        !machine->doubts[machine->begin] ||
        (grows_with_block(machine, access, pointer) && !leaves_its_variable(machine, step, lowest));
  }
  machine->is_misshapen |= blames_shape && !machine->knows_shape && is_write(access);
  return is_within;
}
