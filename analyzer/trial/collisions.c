// Where data gives the address, whether the source gives a reason to expect that threads collide.
#include "analyzer/trial/run.h"

enum { DEEPEST_INDEX = 6, SMALL_TYPE = 8 };

static bool reads_memory(const Value *value, unsigned depth) {
  EACH_OPERAND (operand, value)
    if (depth && is_pure(value) && reads_memory(*operand, depth - 1))
      return true;
  return !is_pure(value);
}

// A modulus, a quotient or a narrow type puts many values into one bin.
static bool sorts_into_bins(const Value *index, unsigned depth) {
  if (index->op == OP_LOAD)
    return index->type.kind == TYPE_FLOAT || index->type.kind == TYPE_BOOL ||
           (index->type.kind == TYPE_INTEGER && index->type.bits <= SMALL_TYPE);
  if (!depth || !is_pure(index))
    return false;
  bool narrows = index->op == OP_REM || index->op == OP_AND || index->op == OP_DIV ||
                 index->op == OP_SHR || index->op == OP_SELECT;
  if (narrows && reads_memory(index->operands[0], DEEPEST_INDEX))
    return true;
  EACH_OPERAND (operand, index)
    if (sorts_into_bins(*operand, depth - 1))
      return true;
  return false;
}

bool may_expect_repeats(const TrialRun *run, Value *store) {
  EACH (access, run->plan->objects[store->id]->accesses)
    if ((*access)->op == OP_ATOMIC)
      return true;
  const Value *root = address_root(store->operands[0]);
  bool is_shared = has_role(run, store, ROLE_SHARED);
  int64_t cells = root->op == OP_GLOBAL && store->number ? root->variable->size / store->number : 0;
  int64_t threads = (int64_t)run->size * (is_shared ? 1 : volume_of(run->grid_size, INT32_MAX));
  // A loop makes more updates than shared memory has cells.
  return (cells && cells < threads) || (is_shared && store->block->loop) ||
         sorts_into_bins(store->operands[0], 2 * DEEPEST_INDEX);
}

static bool are_neighbouring_keys(Value *a, Value *b) {
  a = without_casts(a);
  b = without_casts(b);
  if (b->op == OP_COLLECTIVE)
    return b->number >= COLLECTIVE_SHUFFLE && same_value(without_casts(b->operands[1]), a);
  // At the edge, the neighbour's key is a constant.
  for (unsigned i = b->op == OP_SELECT;
       (b->op == OP_SELECT || (b->op == OP_PHI && !is_header(b->block))) && i < b->operand_count;
       i++)
    if (are_neighbouring_keys(a, b->operands[i]))
      return true;
  return a->op == OP_LOAD && b->op == OP_LOAD && !same_value(a, b) &&
         same_value(address_root(a->operands[0]), address_root(b->operands[0]));
}

static bool compares_neighbours(const Value *test, unsigned depth) {
  if (test->op == OP_EQUAL && (are_neighbouring_keys(test->operands[0], test->operands[1]) ||
                               are_neighbouring_keys(test->operands[1], test->operands[0])))
    return true;
  EACH_OPERAND (operand, test)
    if (depth && (is_pure(test) || test->op == OP_PHI) && compares_neighbours(*operand, depth - 1))
      return true;
  return false;
}

bool has_owner_by_key(const Subject *subject, const Value *store) {
  Blocks branches = deciding_branches(subject, store->block);
  EACH (branch, branches)
    if (compares_neighbours((*branch)->condition, DEEPEST_INDEX / 2))
      return true;
  return false;
}
