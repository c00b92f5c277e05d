// Structs and arrays as values. A member is found by its name or index, so no layout is needed and
// the types of an uninstantiated template work too.
#include "analyzer/ir/ir.h"

#include <string.h>

enum { MOST_OPERANDS = 1 + 2 * 96 };

static bool is_exact_key(const Value *key) {
  return key->op == OP_NAME || is_constant(key);
}

static Value *exact_key(Graph *graph, Value *key) {
  return is_constant(key) ? constant(graph, INDEX_TYPE, key->number) : key;
}

static unsigned find_key(const Value *aggregate, const Value *key) {
  unsigned at = 1;
  while (at < aggregate->operand_count && aggregate->operands[at] != key)
    at += 2;
  return at;
}

Value *member_of(Graph *graph, Value *aggregate, Value *key) {
  key = exact_key(graph, key);
  if (aggregate->op == OP_WITH && aggregate->operands[1] == key)
    return aggregate->operands[2];
  if (aggregate->op == OP_AGGREGATE && is_exact_key(key)) {
    unsigned at = find_key(aggregate, key);
    if (at < aggregate->operand_count)
      return aggregate->operands[at + 1];
    aggregate = aggregate->operands[0];
  }
  if (is_number(aggregate, 0) || aggregate->op == OP_UNDEFINED)
    return aggregate;
  return binary(graph, OP_MEMBER, OTHER_TYPE, aggregate, key);
}

Value *with_member(Graph *graph, Value *aggregate, Value *key, Value *member) {
  key = exact_key(graph, key);
  bool is_listed = aggregate->op == OP_AGGREGATE;
  unsigned count = is_listed ? aggregate->operand_count : 1;
  unsigned at = is_listed ? find_key(aggregate, key) : 1;
  if (!is_exact_key(key) || at == MOST_OPERANDS)
    return pure_value(graph, &(Value){.op = OP_WITH,
                                      .type = OTHER_TYPE,
                                      .operand_count = 3,
                                      .operands = (Value *[]){aggregate, key, member}});
  Value *operands[MOST_OPERANDS];
  memcpy(operands, is_listed ? aggregate->operands : &aggregate, count * sizeof(Value *));
  operands[at] = key;
  operands[at + 1] = member;
  return pure_value(graph, &(Value){.op = OP_AGGREGATE,
                                    .type = OTHER_TYPE,
                                    .operand_count = at == count ? count + 2 : count,
                                    .operands = operands});
}

const char *const axis_names[AXES] = {"x", "y", "z"};

Value *coordinates(Graph *graph, Value *const components[AXES]) {
  Value *result = undefined(graph);
  for (unsigned axis = 0; axis < AXES; axis++)
    result = with_member(graph, result, name_value(graph, axis_names[axis]), components[axis]);
  return result;
}

Value *aggregate_base(Value *value) {
  return value->op == OP_AGGREGATE ? value->operands[0] : value;
}

bool lists_member(const Value *value, const Value *key) {
  return value->op == OP_AGGREGATE && find_key(value, key) < value->operand_count;
}
