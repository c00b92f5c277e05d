// The built-in operators.
#include "analyzer/lower/lowering.h"

#include <string.h>

static const struct {
  const char *symbol;
  Op op;
  bool swaps, negates;
} arithmetic[] = {
    {"+", OP_ADD, 0, 0},   {"-", OP_SUB, 0, 0},   {"*", OP_MUL, 0, 0},    {"/", OP_DIV, 0, 0},
    {"%", OP_REM, 0, 0},   {"<<", OP_SHL, 0, 0},  {">>", OP_SHR, 0, 0},   {"&", OP_AND, 0, 0},
    {"|", OP_OR, 0, 0},    {"^", OP_XOR, 0, 0},   {"<", OP_LESS, 0, 0},   {">", OP_LESS, 1, 0},
    {"<=", OP_LESS, 1, 1}, {">=", OP_LESS, 0, 1}, {"==", OP_EQUAL, 0, 0}, {"!=", OP_EQUAL, 0, 1},
};

typedef struct {
  Value *value;
  CXType type;
} Term;

static bool is_pointer(CXType type) {
  return type.kind == CXType_Pointer || is_array(type);
}

static Value *negative(Graph *graph, Type type, Value *value) {
  return binary(graph, OP_SUB, type, constant(graph, type, 0), value);
}

static Value *move_pointer(Graph *graph, Op op, Term pointer, Value *index) {
  CXType element = element_type(pointer.type);
  return indexed(graph, OP_OFFSET, pointer.value,
                 op == OP_SUB ? negative(graph, INDEX_TYPE, index) : index,
                 element.kind == CXType_Void ? 1 : size_of(element));
}

// NULL if the first `length` bytes of the symbol are not an arithmetic operator.
static Value *apply(Graph *graph, const char *symbol, size_t length, Type type, Term left,
                    Term right) {
  size_t row = 0;
  while (strlen(arithmetic[row].symbol) != length ||
         strncmp(arithmetic[row].symbol, symbol, length) != 0)
    if (++row == COUNT_OF(arithmetic))
      return NULL;
  Op op = arithmetic[row].op;
  Value *operands[] = {left.value, right.value};
  if (op == OP_LESS || op == OP_EQUAL) {
    bool swaps = arithmetic[row].swaps;
    Value *test = binary(graph, op, BOOL_TYPE, operands[swaps], operands[!swaps]);
    return arithmetic[row].negates ? negation(graph, test) : test;
  }
  if (is_pointer(left.type) && is_pointer(right.type)) {
    int64_t size = size_of(element_type(left.type));
    return binary(graph, OP_DIV, type, mix(graph, "distance", type, 2, operands),
                  constant(graph, type, size ? size : 1));
  }
  if (type.kind == TYPE_FLOAT)
    return mix(graph, arithmetic[row].symbol, type, 2, operands);
  if (is_pointer(left.type))
    return move_pointer(graph, op, left, right.value);
  if (is_pointer(right.type))
    return move_pointer(graph, op, right, left.value);
  return binary(graph, op, type, left.value, right.value);
}

static Term lower_term(Lowering *lowering, CXCursor expression) {
  return (Term){lower_value(lowering, expression), type_of(expression)};
}

static Operand step(Lowering *lowering, const char *symbol, CXCursor target, bool gives_old) {
  Graph *graph = lowering->graph;
  Operand place = lower_expression(lowering, target);
  Term old = {read_operand(lowering, place), type_of(target)};
  Term one = {.value = constant(graph, INT_TYPE, 1)};
  Value *new = apply(graph, symbol, 1, ir_type(old.type), old, one);
  write_operand(lowering, place, new);
  return as_value(gives_old ? old.value : new);
}

static bool lower_unary(Lowering *lowering, CXCursor expression, const char *symbol,
                        CXCursor operand, Operand *result) {
  Graph *graph = lowering->graph;
  Type type = ir_type(type_of(expression));
  if (!strcmp(symbol, "++") || !strcmp(symbol, "--")) {
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(expression);
    *result = step(lowering, symbol, operand,
                   kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec);
  } else if (!strcmp(symbol, "&")) {
    bool is_code = type_of(operand).kind == CXType_FunctionProto;
    *result = as_value(is_code ? lower_value(lowering, operand) : lower_address(lowering, operand));
  } else if (!strcmp(symbol, "*")) {
    *result = as_place(lower_value(lowering, operand), expression);
  } else if (!strcmp(symbol, "!")) {
    *result = as_value(negation(graph, lower_value(lowering, operand)));
  } else if (!strcmp(symbol, "-")) {
    *result = as_value(negative(graph, type, lower_value(lowering, operand)));
  } else if (!strcmp(symbol, "~")) {
    Value *value = lower_value(lowering, operand);
    *result = as_value(binary(graph, OP_XOR, type, value, constant(graph, type, -1)));
  } else if (!strcmp(symbol, "+") || !strcmp(symbol, "__extension__")) {
    *result = lower_expression(lowering, operand);
  } else {
    return false;
  }
  return true;
}

static void lower_short_circuit(Lowering *lowering, bool is_and, Cursors operands, Block *if_true,
                                Block *if_false) {
  Block *second = new_block(lowering->graph);
  lower_condition(lowering, operands.items[0], is_and ? second : if_true,
                  is_and ? if_false : second);
  lowering->block = second;
  lower_condition(lowering, operands.items[1], if_true, if_false);
}

static Value *lower_logical(Lowering *lowering, bool is_and, Cursors operands) {
  Graph *graph = lowering->graph;
  Value *result = new_local(lowering, "condition");
  Block *second = new_block(graph), *done = new_block(graph);
  store_local(lowering, result, constant(graph, BOOL_TYPE, !is_and));
  lower_condition(lowering, operands.items[0], is_and ? second : done, is_and ? done : second);
  lowering->block = second;
  store_local(lowering, result, truth(graph, lower_value(lowering, operands.items[1])));
  jump_and_enter(lowering, done);
  return load_local(lowering, result, BOOL_TYPE);
}

static bool is_assignment(const char *symbol) {
  size_t length = strlen(symbol);
  return length && symbol[length - 1] == '=' && (length != 2 || !strchr("=!<>", *symbol));
}

static Operand lower_assignment(Lowering *lowering, const char *symbol, Cursors operands) {
  Term right = lower_term(lowering, operands.items[1]);
  Operand place = lower_expression(lowering, operands.items[0]);
  Value *value = right.value;
  if (symbol[1]) {
    Term left = {read_operand(lowering, place), type_of(operands.items[0])};
    value = apply(lowering->graph, symbol, strlen(symbol) - 1, ir_type(left.type), left, right);
  }
  write_operand(lowering, place, value);
  return as_value(value);
}

static bool lower_binary(Lowering *lowering, CXCursor expression, const char *symbol,
                         Cursors operands, Operand *result) {
  if (!strcmp(symbol, "&&") || !strcmp(symbol, "||")) {
    *result = as_value(lower_logical(lowering, *symbol == '&', operands));
  } else if (!strcmp(symbol, ",")) {
    lower_expression(lowering, operands.items[0]);
    *result = lower_expression(lowering, operands.items[1]);
  } else if (!strcmp(symbol, "[]")) {
    *result = lower_subscript(lowering, expression, operands);
  } else if (!strcmp(symbol, "++") || !strcmp(symbol, "--")) {
    *result = step(lowering, symbol, operands.items[0], true);
  } else if (is_assignment(symbol)) {
    *result = lower_assignment(lowering, symbol, operands);
  } else {
    Term left = lower_term(lowering, operands.items[0]);
    Term right = lower_term(lowering, operands.items[1]);
    *result = as_value(
        apply(lowering->graph, symbol, strlen(symbol), ir_type(type_of(expression)), left, right));
  }
  return result->value;
}

bool lower_named_operator(Lowering *lowering, CXCursor call, const char *symbol, Cursors operands,
                          Operand *result) {
  return (operands.count == 1 && lower_unary(lowering, call, symbol, operands.items[0], result)) ||
         (operands.count == 2 && lower_binary(lowering, call, symbol, operands, result));
}

static const char *symbol_of(Parse *parse, CXCursor expression) {
  return take_string(
      parse,
      expression.kind == CXCursor_UnaryOperator
          ? clang_getUnaryOperatorKindSpelling(clang_getCursorUnaryOperatorKind(expression))
          : clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(expression)));
}

Operand lower_operator(Lowering *lowering, CXCursor expression) {
  Operand result;
  if (lower_named_operator(lowering, expression, symbol_of(lowering->parse, expression),
                           expressions_in(lowering->parse, expression), &result))
    return result;
  return as_value(emit(lowering, expression, OP_UNKNOWN, ir_type(type_of(expression)), 0, NULL));
}

Operand lower_subscript(Lowering *lowering, CXCursor subscript, Cursors operands) {
  if (operands.count != 2)
    return as_value(lower_unknown(lowering, subscript));
  bool is_reversed = is_pointer(type_of(operands.items[1]));
  Term base = lower_term(lowering, operands.items[is_reversed]);
  Value *index = lower_value(lowering, operands.items[!is_reversed]);
  return as_place(move_pointer(lowering->graph, OP_ADD, base, index), subscript);
}

Operand lower_choice(Lowering *lowering, CXCursor choice, bool wants_place) {
  Cursors operands = expressions_in(lowering->parse, choice);
  if (operands.count != 3)
    return as_value(lower_unknown(lowering, choice));
  Graph *graph = lowering->graph;
  Value *result = new_local(lowering, "choice");
  Block *arms[] = {new_block(graph), new_block(graph)}, *done = new_block(graph);
  lower_condition(lowering, operands.items[0], arms[0], arms[1]);
  for (size_t i = 0; i < COUNT_OF(arms); i++) {
    lowering->block = arms[i];
    CXCursor arm = operands.items[i + 1];
    store_local(lowering, result,
                wants_place ? lower_address(lowering, arm) : lower_value(lowering, arm));
    jump(lowering, done);
  }
  lowering->block = done;
  Value *value =
      load_local(lowering, result, wants_place ? POINTER_TYPE : ir_type(type_of(choice)));
  return wants_place ? as_place(value, choice) : as_value(value);
}

void lower_condition(Lowering *lowering, CXCursor condition, Block *if_true, Block *if_false) {
  CXCursor inner = stripped(lowering->parse, condition);
  if (inner.kind == CXCursor_BinaryOperator || inner.kind == CXCursor_UnaryOperator) {
    const char *symbol = symbol_of(lowering->parse, inner);
    Cursors operands = expressions_in(lowering->parse, inner);
    if (operands.count == 2 && (!strcmp(symbol, "&&") || !strcmp(symbol, "||"))) {
      lower_short_circuit(lowering, *symbol == '&', operands, if_true, if_false);
      return;
    }
    if (operands.count == 1 && !strcmp(symbol, "!")) {
      lower_condition(lowering, operands.items[0], if_false, if_true);
      return;
    }
  }
  Value *value = lower_value(lowering, condition);
  branch(lowering, span_of(lowering->parse, condition), value, if_true, if_false);
}
