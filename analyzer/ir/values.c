// Makes values. Pure ones are folded and then shared, so that equal expressions are equal pointers.
#include "analyzer/ir/ir.h"

#include <string.h>

enum { WIDEST_ALIGNMENT = 4096 };

Value *new_value(Graph *graph, Op op, Type type, unsigned count, Value *const *operands) {
  Value *value = NEW(graph->arena, Value);
  *value = (Value){.op = op, .type = type, .id = (unsigned)graph->values.count};
  value->operand_count = count;
  value->operands = NEW_ARRAY(graph->arena, Value *, count);
  if (operands)
    memcpy(value->operands, operands, count * sizeof *operands);
  PUSH(graph->arena, graph->values, value);
  return value;
}

static Value *share(Graph *graph, const Value *pattern) {
  enum { HEAD = 3 };
  // Only these are told apart by name; for the others it is a label.
  bool is_named = pattern->op == OP_NAME || pattern->op == OP_MIX;
  size_t name_size = is_named ? strlen(pattern->name) : 0;
  size_t words = HEAD + pattern->operand_count;
  uint64_t key[words + name_size / sizeof(uint64_t) + 1];
  Type type = pattern->type;
  key[0] = (uint64_t)pattern->operand_count << 32 | (uint64_t)pattern->op << 24 |
           (uint64_t)type.kind << 16 | (uint64_t)type.bits << 8 | type.is_signed;
  key[1] = (uint64_t)pattern->number;
  key[2] = (uintptr_t)pattern->symbol;
  for (unsigned i = 0; i < pattern->operand_count; i++)
    key[HEAD + i] = pattern->operands[i]->id;
  if (is_named)
    memcpy(key + words, pattern->name, name_size);
  void **slot = map_slot(graph->arena, &graph->pure_values, key, words * sizeof *key + name_size);
  if (!*slot) {
    Value *value = new_value(graph, pattern->op, type, pattern->operand_count, pattern->operands);
    value->number = pattern->number;
    value->name = pattern->name;
    value->symbol = pattern->symbol;
    *slot = value;
  }
  return *slot;
}

int64_t fit_to_type(Type type, uint64_t number) {
  if (type.kind == TYPE_BOOL)
    return number != 0;
  if (type.kind != TYPE_INTEGER || type.bits >= 64)
    return (int64_t)number;
  uint64_t sign = (uint64_t)1 << (type.bits - 1);
  number &= sign * 2 - 1;
  return (int64_t)(type.is_signed ? (number ^ sign) - sign : number);
}

static bool is_less(const Value *operation, int64_t left, int64_t right) {
  Type type = operation->operands[0]->type;
  return type.is_signed || type.bits < 64 ? left < right : (uint64_t)left < (uint64_t)right;
}

static uint64_t divide(const Value *operation, int64_t left, int64_t right) {
  bool wants_quotient = operation->op == OP_DIV;
  if (!operation->type.is_signed)
    return wants_quotient ? (uint64_t)left / (uint64_t)right : (uint64_t)left % (uint64_t)right;
  if (right == -1)
    return wants_quotient ? -(uint64_t)left : 0;
  return (uint64_t)(wants_quotient ? left / right : left % right);
}

static uint64_t compute_bits(const Value *operation, int64_t left, int64_t right) {
  uint64_t a = (uint64_t)left, b = (uint64_t)right;
  unsigned width = operation->operands[0]->type.bits > 32 ? 64 : 32;
  uint64_t word = width == 64 ? a : (uint32_t)a;
  // clang-format off
  switch (operation->op) {
  case OP_POPCOUNT: return (uint64_t)__builtin_popcountll(word);
  case OP_FIRST_SET: return (uint64_t)__builtin_ffsll(left);
  case OP_LEADING_ZEROS: return word ? (unsigned)__builtin_clzll(word) - (64 - width) : width;
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return a * b;
  case OP_DIV: case OP_REM: return divide(operation, left, right);
  case OP_SHL: return b < 64 ? a << b : 0;
  case OP_SHR: return b >= 64 ? 0 : operation->type.is_signed ? (uint64_t)(left >> b) : a >> b;
  case OP_AND: return a & b;
  case OP_OR: return a | b;
  case OP_XOR: return a ^ b;
  case OP_MIN: return is_less(operation, left, right) ? a : b;
  case OP_MAX: return is_less(operation, left, right) ? b : a;
  case OP_EQUAL: return a == b;
  case OP_LESS: return is_less(operation, left, right);
  case OP_NOT: return !a;
  default: return a;
  }
  // clang-format on
}

bool compute(const Value *operation, int64_t left, int64_t right, int64_t *result) {
  if ((operation->op == OP_DIV || operation->op == OP_REM) && !right)
    return false;
  *result = fit_to_type(operation->type, compute_bits(operation, left, right));
  return true;
}

static bool is_object_address(Value *address) {
  const Value *value = address_root(address);
  return value->op == OP_LOCAL || value->op == OP_GLOBAL || value->op == OP_FUNCTION;
}

static Value *simplify_equality(Graph *graph, Value *left, Value *right) {
  if (left == right)
    return constant(graph, BOOL_TYPE, 1);
  if (left->op == OP_LOCAL && right->op == OP_LOCAL)
    return constant(graph, BOOL_TYPE, 0);
  if (!is_constant(right))
    return NULL;
  if (left->op == OP_CAST && left->operands[0]->type.kind == TYPE_BOOL)
    left = left->operands[0];
  if (left->type.kind == TYPE_BOOL && (right->number == 0 || right->number == 1))
    return right->number ? left : negation(graph, left);
  return !right->number && is_object_address(left) ? constant(graph, BOOL_TYPE, 0) : NULL;
}

static Value *simplify_cast(Graph *graph, Type to, Value *operand) {
  Type from = operand->type;
  if (to.kind == TYPE_BOOL)
    return truth(graph, operand);
  // An address stays itself when it passes through an integer, as it does for inline PTX.
  if (to.kind != TYPE_INTEGER || from.kind == TYPE_POINTER || !memcmp(&from, &to, sizeof to))
    return operand;
  return NULL;
}

// Code that aligns an address by hand must also work where its shared array is aligned already.
static Value *simplify_alignment(Graph *graph, const Value *pattern) {
  Value *root = pattern->operands[0];
  uint64_t offset = 0, number = (uint64_t)pattern->operands[1]->number;
  for (; root->op == OP_OFFSET || root->op == OP_ELEMENT; root = root->operands[0]) {
    if (!is_constant(root->operands[1]) || !root->number)
      return NULL;
    offset += (uint64_t)root->operands[1]->number * (uint64_t)root->number;
  }
  if (root->op != OP_GLOBAL || root->variable->space != SPACE_SHARED)
    return NULL;
  uint64_t low_bits = pattern->op == OP_REM ? number - 1 : number, dropped = (uint32_t)~number;
  if (low_bits < WIDEST_ALIGNMENT && !(low_bits & (low_bits + 1)))
    return constant(graph, pattern->type, (int64_t)(offset & low_bits));
  return pattern->op == OP_AND && dropped < WIDEST_ALIGNMENT && !(dropped & (dropped + 1))
             ? indexed(graph, OP_OFFSET, root,
                       constant(graph, INDEX_TYPE, (int64_t)(offset & ~dropped)), 1)
             : NULL;
}

static Value *simplify_arithmetic(Graph *graph, const Value *pattern) {
  Value *left = pattern->operands[0], *right = pattern->operands[pattern->operand_count - 1];
  int64_t result = 0;
  if (is_constant(left) && is_constant(right) &&
      compute(pattern, left->number, right->number, &result))
    return constant(graph, pattern->type, result);
  if (left->type.kind == TYPE_POINTER && !is_constant(left) && is_constant(right)) {
    if (pattern->op == OP_SUB && right->type.kind != TYPE_POINTER)
      return indexed(graph, OP_OFFSET, left,
                     constant(graph, INDEX_TYPE, (int64_t)-(uint64_t)right->number), 1);
    if ((pattern->op == OP_AND || pattern->op == OP_REM) && right->number)
      return simplify_alignment(graph, pattern);
  }
  switch (pattern->op) {
  case OP_CAST:
    return simplify_cast(graph, pattern->type, left);
  case OP_NOT:
    return left->op == OP_NOT && left->operands[0]->type.kind == TYPE_BOOL ? left->operands[0]
                                                                           : NULL;
  case OP_EQUAL:
    return simplify_equality(graph, left, right);
  case OP_LESS:
    return left == right ? constant(graph, BOOL_TYPE, 0) : NULL;
  case OP_ADD:
  case OP_SUB:
    if (left == right && pattern->op == OP_SUB)
      return constant(graph, pattern->type, 0);
    if (left->type.kind == TYPE_POINTER && right->type.kind != TYPE_POINTER &&
        pattern->op == OP_ADD)
      return indexed(graph, OP_OFFSET, left, right, 1);
    return is_number(right, 0) ? left : NULL;
  case OP_OR:
    if (pattern->type.kind == TYPE_BOOL && is_number(right, 1))
      return right;
    return is_number(right, 0) ? left : NULL;
  case OP_XOR:
  case OP_SHL:
  case OP_SHR:
    return is_number(right, 0) ? left : NULL;
  case OP_MUL:
    return is_number(right, 0) ? right : is_number(right, 1) ? left : NULL;
  case OP_AND:
    if (pattern->type.kind == TYPE_BOOL && is_number(right, 1))
      return left;
    return is_number(right, 0) ? right : NULL;
  default:
    return NULL;
  }
}

static Value *simplify_offset(Graph *graph, const Value *pattern) {
  Value *base = pattern->operands[0], *index = pattern->operands[1];
  if (is_number(index, 0))
    return base;
  if ((base->op != OP_OFFSET && base->op != OP_ELEMENT) || base->number != pattern->number)
    return NULL;
  Value *sum = binary(graph, OP_ADD, INDEX_TYPE, base->operands[1], index);
  return indexed(graph, base->op, base->operands[0], sum, base->number);
}

static bool commutes(Op op) {
  return op == OP_ADD || op == OP_MUL || (op >= OP_AND && op <= OP_EQUAL);
}

// Constants go right, pointers left, and otherwise the older value first.
static bool is_out_of_order(const Value *left, const Value *right) {
  if (is_constant(left) != is_constant(right))
    return is_constant(left);
  if ((left->type.kind == TYPE_POINTER) != (right->type.kind == TYPE_POINTER))
    return right->type.kind == TYPE_POINTER;
  return left->id > right->id;
}

Value *pure_value(Graph *graph, const Value *pattern) {
  Value *const *operands = pattern->operands;
  if (pattern->operand_count == 2 && commutes(pattern->op) &&
      is_out_of_order(operands[0], operands[1]))
    return binary(graph, pattern->op, pattern->type, operands[1], operands[0]);
  Value *simpler = NULL;
  if (is_arithmetic(pattern))
    simpler = simplify_arithmetic(graph, pattern);
  else if (pattern->op == OP_OFFSET)
    simpler = simplify_offset(graph, pattern);
  else if (pattern->op == OP_SELECT && pattern->operand_count == 3 &&
           (is_constant(operands[0]) || operands[1] == operands[2]))
    simpler = operands[0]->number ? operands[1] : operands[2];
  else if (pattern->op == OP_MEMBER && operands[0]->op == OP_AGGREGATE && is_constant(operands[1]))
    simpler = member_of(graph, operands[0], operands[1]);
  return simpler ? simpler : share(graph, pattern);
}

Value *constant(Graph *graph, Type type, int64_t number) {
  return share(
      graph,
      &(Value){.op = OP_CONSTANT, .type = type, .number = fit_to_type(type, (uint64_t)number)});
}

Value *real_constant(Graph *graph, Type type, double number) {
  if (number > INT32_MIN && number < INT32_MAX && number == (double)(int32_t)number)
    return constant(graph, type, (int32_t)number);
  Value pattern = {.op = OP_REAL, .type = type};
  memcpy(&pattern.number, &number, sizeof number);
  return share(graph, &pattern);
}

Value *undefined(Graph *graph) {
  return share(graph, &(Value){.op = OP_UNDEFINED, .type = OTHER_TYPE});
}

Value *name_value(Graph *graph, const char *name) {
  return share(graph, &(Value){.op = OP_NAME, .type = POINTER_TYPE, .name = name});
}

Value *special(Graph *graph, unsigned which) {
  return share(graph, &(Value){.op = OP_SPECIAL, .type = UNSIGNED_TYPE, .number = which});
}

Value *unary(Graph *graph, Op op, Type type, Value *operand) {
  return pure_value(graph,
                    &(Value){.op = op, .type = type, .operand_count = 1, .operands = &operand});
}

Value *binary(Graph *graph, Op op, Type type, Value *left, Value *right) {
  Value *operands[] = {left, right};
  return pure_value(graph,
                    &(Value){.op = op, .type = type, .operand_count = 2, .operands = operands});
}

Value *equal(Graph *graph, Value *left, Value *right) {
  return binary(graph, OP_EQUAL, BOOL_TYPE, left, right);
}

Value *negation(Graph *graph, Value *value) {
  return unary(graph, OP_NOT, BOOL_TYPE, truth(graph, value));
}

Value *truth(Graph *graph, Value *value) {
  if (value->type.kind == TYPE_BOOL)
    return value;
  return negation(graph, equal(graph, value, constant(graph, value->type, 0)));
}

Value *selection(Graph *graph, Value *condition, Value *if_true, Value *if_false) {
  Value *operands[] = {truth(graph, condition), if_true, if_false};
  return pure_value(
      graph,
      &(Value){.op = OP_SELECT, .type = if_true->type, .operand_count = 3, .operands = operands});
}

Value *mix(Graph *graph, const char *name, Type type, unsigned count, Value *const *operands) {
  return share(graph, &(Value){.op = OP_MIX,
                               .type = type,
                               .name = name,
                               .operand_count = count,
                               .operands = (Value **)operands});
}

Value *field_address(Graph *graph, Value *address, const char *name) {
  return binary(graph, OP_FIELD, POINTER_TYPE, address, name_value(graph, name));
}

Value *indexed(Graph *graph, Op op, Value *address, Value *index, int64_t element_size) {
  while (index->op == OP_CAST && index->type.bits == 64)
    index = index->operands[0];
  Value *operands[] = {address,
                       is_constant(index) ? constant(graph, INDEX_TYPE, index->number) : index};
  return pure_value(graph, &(Value){.op = op,
                                    .type = POINTER_TYPE,
                                    .number = element_size,
                                    .operand_count = 2,
                                    .operands = operands});
}

Value *group_value(Graph *graph, GroupKind kind, Value *extent) {
  extent = extent ? extent : undefined(graph);
  return share(graph, &(Value){.op = OP_GROUP,
                               .type = OTHER_TYPE,
                               .number = kind,
                               .operand_count = 1,
                               .operands = &extent});
}
