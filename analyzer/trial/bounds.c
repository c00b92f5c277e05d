// An index beyond its array shows a wrong guess: of the block's shape, or of a size on the way.
#include "analyzer/trial/run.h"

// Of an inner array, or one in a record; 0 for any other step.
static int64_t length_of_row(const Value *step) {
  const Value *row = step->operands[0];
  if (step->op != OP_ELEMENT || !step->number)
    return 0;
  return (row->op == OP_ELEMENT                ? row->number
          : row->op == OP_FIELD && row->layout ? row->layout->size
                                               : 0) /
         step->number;
}

static bool leaves_its_row(TrialRun *run, const Value *step, unsigned thread) {
  int64_t length = length_of_row(step);
  Cell index = length > 1 ? cell_of(column_of(run, step->operands[1]), thread) : (Cell){0};
  bool is_sized = run->variation.size && index.taint == GUESSED;
  return length > 1 && (!index.taint || is_sized) && index.number >= length;
}

// Whether the block's last thread takes the last cell of an array.
static bool fills_its_array(TrialRun *run, const Value *access, Cell address, unsigned thread) {
  const Value *step = access->operands[0];
  if (thread + 1 != run->size || !is_write(access) || address.taint ||
      (step->varies & (VARIES_BY_THREAD | VARIES_BY_LAUNCH)) != VARIES_BY_THREAD)
    return false;
  const Value *root = address_root(access->operands[0]);
  while (is_address_step(step) && step->op != OP_FIELD)
    step = step->operands[0];
  int64_t size = step->op == OP_FIELD    ? (step->layout ? step->layout->size : 0)
                 : step->op == OP_GLOBAL ? step->variable->size
                                         : 0;
  return root->op == OP_GLOBAL && size > access->number &&
         address.number + access->number == cell_of(column_of(run, step), thread).number + size;
}

static bool is_beyond(TrialRun *run, const Value *root, Cell address) {
  return root->op == OP_GLOBAL && root->variable->size &&
         (uint64_t)address.number - (uint64_t)cell_of(column_of(run, root), 0).number >=
             (uint64_t)root->variable->size;
}

static bool leaves_its_variable(TrialRun *run, const Value *root, Cell address) {
  return !address.taint && is_beyond(run, root, address);
}

bool is_in_its_variable(TrialRun *run, const Value *access, Cell address) {
  return address.taint != GUESSED || !is_beyond(run, address_root(access->operands[0]), address);
}

// Behind a guessed test, the shape is to blame only if the thread's number alone makes the index,
// and no such test can have been meant to keep the higher threads out.
static bool grows_with_block(const TrialRun *run, const Value *access, const Value *index) {
  return !index->defined_in && !run->visits[access->block->id].may_bound_threads;
}

bool is_in_bounds(TrialRun *run, const Value *access, Cell address, unsigned thread) {
  const Value *pointer = access->operands[0], *step = pointer;
  bool is_within = true, blames_shape = false;
  for (; is_address_step(step) && (step->op != OP_FIELD || step->layout);
       step = step->operands[0]) {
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
  run->is_misshapen |=
      blames_shape && !run->knows_shape && !run->variation.size && is_write(access);
  if (!is_within && !run->path_taint[thread])
    give_up(run, GAP_SHAPE, access->place,
            "this access leaves its array in the launch that was tried");
  run->leaves_an_array |= !is_within && !(run->path_taint[thread] & CHOSEN);
  run->fills_an_array |= fills_its_array(run, access, address, thread);
  return is_within;
}
