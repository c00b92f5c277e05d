// An index beyond its array shows a wrong guess: of the block's shape, or of a size on the way.
#include "analyzer/trial/run.h"

static bool leaves_its_row(TrialRun *run, const Value *step, unsigned thread) {
  if (step->op != OP_ELEMENT || step->operands[0]->op != OP_ELEMENT || !step->number)
    return false;
  Cell index = cell_of(column_of(run, step->operands[1]), thread);
  int64_t length = step->operands[0]->number / step->number;
  return !index.taint && length > 1 && index.number >= length;
}

static bool leaves_its_variable(TrialRun *run, const Value *root, Cell address) {
  return root->op == OP_GLOBAL && root->variable->size && !address.taint &&
         (uint64_t)address.number - (uint64_t)cell_of(column_of(run, root), 0).number >=
             (uint64_t)root->variable->size;
}

// Behind a guessed test, the shape is to blame only if the thread's number alone makes the index,
// and no such test can have been meant to keep the higher threads out.
static bool grows_with_block(const TrialRun *run, const Value *access, const Value *index) {
  return !index->defined_in && !run->visits[access->block->id].may_bound_threads;
}

bool is_in_bounds(TrialRun *run, const Value *access, Cell address, unsigned thread) {
  const Value *pointer = access->operands[0], *step = pointer;
  bool is_within = true, blames_shape = false;
  for (; step->op == OP_ELEMENT || step->op == OP_OFFSET; step = step->operands[0]) {
    if (!leaves_its_row(run, step, thread))
      continue;
    is_within &= !run->path_taint[thread];
    blames_shape |= !run->path_taint[thread] || (grows_with_block(run, access, step->operands[1]) &&
                                                 !leaves_its_row(run, step, run->begin));
  }
  if (leaves_its_variable(run, step, address)) {
    Cell lowest = cell_of(column_of(run, pointer), run->begin);
    is_within = false;
    blames_shape |= !run->path_taint[run->begin] || (grows_with_block(run, access, pointer) &&
                                                     !leaves_its_variable(run, step, lowest));
  }
  run->is_misshapen |= blames_shape && !run->knows_shape && is_write(access);
  return is_within;
}
