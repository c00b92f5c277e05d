// Computes pure values when they are asked for, and makes the guesses.
#include "analyzer/trial/run.h"

#include <string.h>

// Guessed sizes exceed any index of a block, so that rows never overlap.
enum { SMALLEST_GUESS = 20011, SMALLEST_POWER = 1 << 14, RAGGED_END = 19, TURNS_OF_A_STRIDE = 3 };

uint64_t scrambled(uint64_t a, uint64_t b) {
  uint64_t mixed = (a + 0x632be59bd9b4e019U) * 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ mixed >> 29 ^ b) * 0xbf58476d1ce4e5b9U;
  return mixed ^ mixed >> 32;
}

Cell *spread(TrialRun *run, const Value *value) {
  Column *column = &run->columns[value->id];
  Cell first = column->cells ? column->cells[0] : (Cell){.taint = HIDDEN};
  if (!column->end || !column->cells)
    column->cells = NEW_ARRAY(run->arena, Cell, (size_t)run->warps * WARP_SIZE);
  for (unsigned thread = 0; (column->is_uniform || !column->end) && thread < run->size; thread++)
    column->cells[thread] = first;
  column->is_uniform = false;
  column->end = column->end ? column->end : 1;
  return column->cells;
}

void set_uniform(TrialRun *run, const Value *value, Cell cell) {
  Column *column = &run->columns[value->id];
  if (!column->cells)
    column->cells = NEW(run->arena, Cell);
  column->cells[0] = cell;
  column->is_uniform = true;
}

// As an index, data is 0 or 1, which stays within any row that it is meant to select from.
Cell data_cell(const TrialRun *run, const Value *value, uint64_t seed, uint32_t taint) {
  uint64_t random = scrambled(seed, run->guesses);
  bool is_pointer = has_role(run, value, ROLE_POINTER);
  return (Cell){(int64_t)(is_pointer ? random << OBJECT_SHIFT : random >> 40 & 1), (uint32_t)random,
                taint | DATA};
}

static unsigned axis_of(const TrialRun *run, const Value *index) {
  const Graph *graph = run->graph;
  EACH (value, graph->values)
    if ((*value)->op == OP_SPECIAL && (*value)->number >= SPECIAL_BLOCK_INDEX &&
        (*value)->number < SPECIAL_BLOCK_SIZE && mentions(index, *value))
      return (unsigned)(*value)->number % AXES;
  return AXES;
}

// The loop's variable in `i`, `i - threadIdx.x` or `i + 32`; NULL if there is none.
static const Value *counter_in(Value *index) {
  index = without_casts(index);
  if (index->op == OP_ADD || index->op == OP_SUB)
    return counter_in(index->operands[0]);
  return index->op == OP_PHI ? index : NULL;
}

// A bound of the grid's own index ends a little short of the grid, as real sizes do.
static int64_t size_bounding(const TrialRun *run, Value *index) {
  const Value *counter = counter_in(index);
  unsigned axis = axis_of(run, counter ? counter->operands[0] : index);
  if (axis == AXES)
    return 0;
  int64_t extent = (int64_t)run->block_size[axis] * run->grid_size[axis];
  uint32_t lacking = run->block_size[axis] > RAGGED_END ? RAGGED_END : run->block_size[axis] / 2;
  return extent * (counter ? TURNS_OF_A_STRIDE : 1) - (run->guesses == GUESSES_ROUND ? 0 : lacking);
}

// Small sizes are all equal at first. They differ in the second opinion, in case some are offsets.
static int64_t small_size(TrialRun *run, uint64_t seed) {
  enum { LARGEST_RANK = 3 };
  size_t rank = 0;
  while (run->guesses && rank < run->settings.count && run->settings.items[rank] != seed)
    rank++;
  if (run->guesses && rank == run->settings.count && rank < LARGEST_RANK)
    PUSH(run->graph->arena, run->settings, seed);
  return (int64_t)run->variation.size << 2 * rank;
}

Cell guessed_cell(TrialRun *run, const Value *value, uint64_t seed) {
  uint64_t random = scrambled(seed, run->guesses);
  if (run->variation.setting && same_value(value, run->variation.setting))
    return (Cell){run->variation.number, 0, value->type.kind == TYPE_POINTER ? 0 : GUESSED};
  if (has_role(run, value, ROLE_POINTER) || value->type.kind == TYPE_POINTER)
    return (Cell){.number = (int64_t)(random << OBJECT_SHIFT)};
  if (value->type.kind == TYPE_FLOAT)
    return data_cell(run, value, seed, 0);
  const Value *mode = run->plan->modes[value->id], *limit = run->plan->limits[value->id];
  Cell cell = {(int64_t)(SMALLEST_GUESS + random % SMALLEST_GUESS) | 1, 0, GUESSED};
  if (run->guesses == GUESSES_ROUND)
    cell.number = run->plan->wants_powers_of_two
                      ? SMALLEST_POWER << random % 3
                      : (cell.number / LARGEST_BLOCK | 1) * LARGEST_BLOCK;
  int64_t size = limit ? size_bounding(run, (Value *)limit) : 0;
  run->has_guessed = true;
  run->has_choices |= mode || value->type.kind == TYPE_BOOL;
  if (value->type.kind == TYPE_BOOL)
    cell.number = !run->takes_other_way;
  else if (run->variation.size && !(mode && run->takes_other_way))
    cell.number = small_size(run, seed);
  else if (size > 0 && size <= INT32_MAX)
    cell.number = size;
  else if (mode && run->takes_other_way)
    cell.number = mode->number;
  return cell;
}

// The choice does not depend on the set of guesses, so that both sets go the same way where they
// can.
static Cell chosen_outcome(TrialRun *run, uint64_t seed, uint32_t taint) {
  run->has_choices = run->has_chosen_data = run->has_guessed = true;
  seed = run->choices ? scrambled(seed, run->choices) : seed;
  return (Cell){(int64_t)(seed >> 17 & 1) ^ run->takes_other_way, 0,
                (taint & ~(uint32_t)(DATA | EXCHANGED)) | CHOSEN};
}

static uint64_t identity(Cell cell) {
  return scrambled((uint64_t)cell.number, cell.salt);
}

Cell tested(TrialRun *run, Cell cell) {
  return cell.taint & DATA ? chosen_outcome(run, identity(cell), cell.taint) : cell;
}

static int64_t special_number(const TrialRun *run, unsigned which, unsigned thread) {
  if (which >= SPECIAL_LANE)
    return which == SPECIAL_LANE   ? thread % WARP_SIZE
           : which == SPECIAL_WARP ? thread / WARP_SIZE
                                   : 1;
  bool is_of_block = which < SPECIAL_BLOCK_INDEX || which / AXES * AXES == SPECIAL_BLOCK_SIZE;
  const uint32_t *sizes = is_of_block ? run->block_size : run->grid_size;
  unsigned rank = is_of_block ? thread : run->block;
  for (unsigned axis = 0; axis < which % AXES; axis++)
    rank /= sizes[axis];
  return which >= SPECIAL_BLOCK_SIZE ? sizes[which % AXES] : rank % sizes[which % AXES];
}

// Real sizes are small enough for their product to fit its type, so guessed ones never wrap round.
static bool outgrows_its_type(const Value *value, Cell left, Cell right) {
  if (((left.taint | right.taint) & (GUESSED | DATA)) != GUESSED ||
      value->type.kind != TYPE_INTEGER || value->type.bits != 32 || left.number < 0 ||
      right.number < 0)
    return false;
  bool is_wide = left.number > UINT32_MAX || right.number > UINT32_MAX;
  return value->op == OP_MUL || (value->op == OP_ADD && value->type.is_signed) ||
         (is_wide && value->op != OP_LEADING_ZEROS) ||
         (value->op == OP_CAST && value->operands[0]->type.is_signed);
}

static Cell arithmetic_cell(TrialRun *run, const Value *value, Cell left, Cell right) {
  Cell result = {.taint = left.taint | right.taint};
  bool is_logic = value->type.kind == TYPE_BOOL && value->op != OP_EQUAL && value->op != OP_LESS;
  if (is_logic && value->op != OP_CAST) {
    left = tested(run, left);
    right = tested(run, right);
    result.taint = left.taint | right.taint;
    int64_t decisive = value->op == OP_OR;
    if ((value->op == OP_AND || value->op == OP_OR) &&
        (left.number == decisive) != (right.number == decisive))
      result.taint = left.number == decisive ? left.taint : right.taint;
  } else if (value->type.kind == TYPE_BOOL && result.taint & DATA) {
    // A test against zero goes as the data's own choice does, in a branch and in a ballot alike.
    if (value->op == OP_CAST || (value->op == OP_EQUAL && !right.taint && !right.number)) {
      result = tested(run, left);
      result.number ^= value->op == OP_EQUAL;
      return result;
    }
    return chosen_outcome(run, scrambled(identity(left) + value->op, identity(right)),
                          result.taint);
  }
  if (is_real(left) || is_real(right)) {
    if (!(result.taint & DATA))
      return real_arithmetic(value, left, right);
    (is_real(left) ? &left : &right)->number &= 1;
  }
  if (is_record(left) || is_record(right))
    result.taint |= HIDDEN;
  Value wide;
  const Value *operation = value;
  if (outgrows_its_type(value, left, right)) {
    wide = (Value){value->op, INDEX_TYPE, .operands = value->operands};
    operation = &wide;
  }
  if (!compute(operation, left.number, right.number, &result.number))
    result.taint |= HIDDEN;
  // The order of the operands does not count, so that a butterfly leaves all lanes with equal data.
  if (result.taint & DATA)
    result.salt = value->op == OP_CAST
                      ? left.salt
                      : (uint32_t)scrambled(identity(left) + identity(right), value->op);
  // Nobody shares out a block's threads or warps among more groups than that.
  if (value->op == OP_DIV && !left.taint && left.number > 0 && right.taint == GUESSED &&
      !result.number && !(value->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK)) &&
      !value->defined_in)
    result.number = 1;
  // Two guesses tell nothing of their quotient, and 0 would make all rows one.
  bool shrinks = value->op == OP_DIV || value->op == OP_SUB || value->op == OP_SHR;
  if (shrinks && left.taint == GUESSED && right.taint == GUESSED &&
      !(value->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK)) && !value->defined_in)
    return guessed_cell(run, value, scrambled(identity(left), identity(right)));
  return result;
}

static Cell address_cell(const Value *address, Cell base, Cell index) {
  // Where a template's pattern has no layout, each field is an object of its own.
  if (address->op == OP_FIELD) {
    uint64_t start = (uint64_t)base.number;
    base.number =
        (int64_t)(address->layout ? start + (uint64_t)address->layout->offset
                                  : scrambled(start, address->operands[1]->id) << OBJECT_SHIFT);
    return base;
  }
  uint64_t size = address->number ? (uint64_t)address->number : 1;
  const Value *row = address->operands[0];
  // Whatever is done to data, as an inner index it stays within its row.
  if (index.taint & DATA && address->op == OP_ELEMENT && row->op == OP_ELEMENT &&
      (uint64_t)row->number >= size)
    index.number = (int64_t)((uint64_t)index.number % ((uint64_t)row->number / size));
  return (Cell){(int64_t)((uint64_t)base.number + (uint64_t)index.number * size),
                base.salt + index.salt, base.taint | index.taint};
}

// A function that we do not know: of data it gives data, and of settings a setting.
static Cell opaque_cell(TrialRun *run, const Value *value, Column *const *operands,
                        unsigned thread) {
  uint64_t seed = 0;
  uint32_t taint = 0;
  for (unsigned i = 0; i < value->operand_count; i++) {
    // What a blend is laid over may never have been written.
    if (value->operands[i]->op == OP_UNDEFINED && value->op == OP_BLEND)
      continue;
    seed += identity(cell_of(operands[i], thread));
    taint |= whole_taint(run, cell_of(operands[i], thread));
  }
  bool is_template_parameter = !value->operand_count && value->type.kind != TYPE_FLOAT;
  bool is_setting = taint == GUESSED || (!taint && value->varies == VARIES_BY_LAUNCH) ||
                    (is_template_parameter && run->plan->subject->root->is_template);
  seed = value->operand_count ? seed : value->id;
  if (value->op == OP_MIX && is_setting && !(value->varies & VARIES_BY_THREAD))
    return guessed_cell(run, value, seed);
  bool is_data = taint & DATA || value->type.kind == TYPE_FLOAT;
  return data_cell(run, value, seed, is_data ? taint : taint | HIDDEN);
}

static Cell function_cell(TrialRun *run, const Value *call, Column *const *operands,
                          unsigned thread) {
  const Intrinsic *intrinsic = run->plan->intrinsics[call->id];
  Cell inputs[4], result;
  bool is_plain = intrinsic;
  for (unsigned i = 0; is_plain && i < call->operand_count; i++) {
    inputs[i] = cell_of(operands[i], thread);
    is_plain = !(inputs[i].taint & DATA) && !is_record(inputs[i]);
  }
  return is_plain && apply_intrinsic(intrinsic, call, inputs, &result)
             ? result
             : opaque_cell(run, call, operands, thread);
}

static Cell member_cell(TrialRun *run, const Value *value, Cell whole, Cell key) {
  Cell member;
  if (find_member_cell(run, &whole, key, &member))
    return member;
  uint64_t seed = scrambled(identity(whole), identity(key));
  if (whole.taint & (DATA | HIDDEN))
    return data_cell(run, value, seed, whole.taint);
  // A struct that was cleared.
  if (!whole.number)
    return whole;
  if (!(whole.taint & GUESSED))
    return data_cell(run, value, seed, HIDDEN);
  return value->operands[1]->varies & VARIES_BY_THREAD ? data_cell(run, value, seed, 0)
                                                       : guessed_cell(run, value, seed);
}

static Cell aggregate_cell(TrialRun *run, const Value *value, Column *const *operands,
                           unsigned thread) {
  Cell whole = cell_of(operands[0], thread);
  for (unsigned at = 1; at < value->operand_count; at += 2)
    whole = with_member_cell(run, whole, cell_of(operands[at], thread),
                             cell_of(operands[at + 1], thread));
  return whole;
}

// Each block has shared memory of its own.
static Cell object_cell(const TrialRun *run, const Value *object) {
  bool is_shared = object->op == OP_GLOBAL && object->variable->space == SPACE_SHARED;
  uint64_t name = is_dynamic_shared(object) ? UINT64_MAX : object->id;
  return (Cell){.number = (int64_t)(scrambled(name, is_shared ? run->block : 0) << OBJECT_SHIFT)};
}

static Cell pure_cell(TrialRun *run, const Value *value, Column *const *operands, unsigned thread) {
  if (is_arithmetic(value))
    return arithmetic_cell(run, value, cell_of(operands[0], thread),
                           cell_of(operands[value->operand_count > 1], thread));
  if (is_address_step(value))
    return address_cell(value, cell_of(operands[0], thread), cell_of(operands[1], thread));
  switch (value->op) {
  case OP_CONSTANT:
    return (Cell){.number = value->number};
  case OP_SPECIAL:
    return (Cell){.number = special_number(run, (unsigned)value->number, thread)};
  case OP_REAL:
    return (Cell){value->number, SALT_OF_A_REAL, 0};
  case OP_NAME:
  case OP_GLOBAL:
  case OP_LOCAL:
  case OP_FUNCTION:
    return object_cell(run, value);
  case OP_PARAMETER:
    return guessed_cell(run, value, value->id);
  case OP_SELECT: {
    Cell condition = tested(run, cell_of(operands[0], thread));
    Cell chosen = cell_of(operands[condition.number ? 1 : 2], thread);
    chosen.taint |= condition.taint;
    return chosen;
  }
  case OP_MIX:
    return function_cell(run, value, operands, thread);
  case OP_MEMBER:
    return member_cell(run, value, cell_of(operands[0], thread), cell_of(operands[1], thread));
  case OP_AGGREGATE:
  case OP_WITH:
    return aggregate_cell(run, value, operands, thread);
  case OP_PART:
  case OP_BLEND:
    return opaque_cell(run, value, operands, thread);
  default:
    return data_cell(run, value, value->id, HIDDEN);
  }
}

// -1 if the operation needs more care.
static inline int64_t on_small_numbers(Op op, int64_t a, int64_t b) {
  // clang-format off
  switch (op) {
  case OP_CAST: return a;
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return a * b;
  case OP_DIV: return b ? (uint32_t)a / (uint32_t)b : INT64_C(-1);
  case OP_REM: return b ? (uint32_t)a % (uint32_t)b : INT64_C(-1);
  case OP_SHL: return b < 32 ? a << b : -1;
  case OP_SHR: return b < 32 ? a >> b : -1;
  case OP_AND: return a & b;
  case OP_XOR: return a ^ b;
  case OP_EQUAL: return a == b;
  case OP_LESS: return a < b;
  case OP_NOT: return !a;
  default: return -1;
  }
  // clang-format on
}

// Nearly all of a trial's work is sums of small numbers and addresses, which need no rules.
static void fill_column(TrialRun *run, const Value *value, Column *const *operands, Cell *cells) {
  bool is_index = value->op == OP_ELEMENT || value->op == OP_OFFSET;
  bool is_simple = is_arithmetic(value) && (value->type.bits >= 32 || value->op >= OP_EQUAL);
  if (!is_index && !is_simple) {
    for (unsigned thread = run->begin; thread < run->end; thread++)
      cells[thread] = pure_cell(run, value, operands, thread);
    return;
  }
  const Column left = *operands[0], right = *operands[value->operand_count > 1];
  const Op op = value->op;
  for (unsigned thread = run->begin, end = run->end; thread < end; thread++) {
    Cell a = cell_of(&left, thread), b = cell_of(&right, thread);
    bool is_plain = !(a.salt | b.salt | ((a.taint | b.taint) & DATA));
    int64_t number = is_simple && is_plain && (uint64_t)(a.number | b.number) <= INT32_MAX
                         ? on_small_numbers(op, a.number, b.number)
                         : -1;
    cells[thread] = (uint64_t)number <= INT32_MAX ? (Cell){number, 0, a.taint | b.taint}
                    : is_index                    ? address_cell(value, a, b)
                                                  : arithmetic_cell(run, value, a, b);
  }
}

Column *column_of(TrialRun *run, const Value *value) {
  Column *column = &run->columns[value->id];
  if (!is_pure(value)) {
    if (!column->cells)
      set_uniform(run, value, data_cell(run, value, value->id, HIDDEN));
    return column;
  }
  unsigned entry = run->visits[value->defined_in].entry;
  if (column->cells && column->entry == entry &&
      (column->is_uniform || (column->begin <= run->begin && run->end <= column->end)))
    return column;
  Column *operands[value->operand_count + 2];
  memset(operands, 0, sizeof operands);
  bool is_uniform = value->op != OP_SPECIAL || !(value->varies & VARIES_BY_THREAD);
  for (unsigned i = 0; i < value->operand_count; i++) {
    operands[i] = column_of(run, value->operands[i]);
    is_uniform &= operands[i]->is_uniform;
  }
  column->entry = entry;
  run->steps_left--;
  if (is_uniform) {
    set_uniform(run, value, pure_cell(run, value, operands, 0));
    return column;
  }
  column->is_uniform = false;
  Cell *cells = spread(run, value);
  column->begin = run->begin;
  column->end = run->end;
  run->steps_left -= run->end - run->begin;
  fill_column(run, value, operands, cells);
  return column;
}

void run_opaque(TrialRun *run, const Value *call) {
  Column *operands[call->operand_count + 1];
  bool is_uniform = true;
  for (unsigned i = 0; i < call->operand_count; i++)
    is_uniform &= (operands[i] = column_of(run, call->operands[i]))->is_uniform;
  bool is_hidden =
      call->name || has_role(run, call, ROLE_POINTER) || call->type.kind == TYPE_POINTER;
  Cell *cells = is_uniform ? NULL : spread(run, call);
  EACH_RUNNING (thread, run) {
    uint64_t seed = run->now;
    for (unsigned i = 0; i < call->operand_count; i++)
      seed += identity(cell_of(operands[i], thread));
    Cell cell = data_cell(run, call, seed, is_hidden ? HIDDEN : 0);
    if (!cells) {
      set_uniform(run, call, cell);
      return;
    }
    cells[thread] = cell;
  }
}
