#include "analyzer/lower/lowering.h"

#include <ctype.h>
#include <string.h>

Value *lower_value(Lowering *lowering, CXCursor expression) {
  return read_operand(lowering, lower_expression(lowering, expression));
}

Value *lower_address(Lowering *lowering, CXCursor expression) {
  CXCursor inner = stripped(lowering->parse, expression);
  bool keeps_type = ir_type(type_of(inner)).kind == ir_type(type_of(expression)).kind;
  if (inner.kind == CXCursor_ConditionalOperator && keeps_type)
    return lower_choice(lowering, inner, true).value;
  return address_of(lowering, lower_expression(lowering, expression));
}

Value *lower_unknown(Lowering *lowering, CXCursor expression) {
  Values operands = {0};
  Cursors children = expressions_in(lowering->parse, expression);
  EACH (child, children) {
    Operand operand = lower_expression(lowering, *child);
    PUSH(lowering->graph->arena, operands, operand.value);
  }
  return emit(lowering, expression, OP_UNKNOWN, ir_type(type_of(expression)),
              (unsigned)operands.count, operands.items);
}

static Value *lower_literal(Lowering *lowering, CXCursor literal) {
  Graph *graph = lowering->graph;
  Type type = ir_type(type_of(literal));
  int64_t number = 0;
  if (type.kind == TYPE_POINTER || evaluate_integer(literal, &number))
    return constant(graph, type, number);
  const Span *at = span_of(lowering->parse, literal);
  return mix(graph, arena_printf(graph->arena, "constant at %u:%u", at->line, at->column), type, 0,
             NULL);
}

static Value *lower_float(Lowering *lowering, CXCursor literal) {
  CXEvalResult result = clang_Cursor_Evaluate(literal);
  double number = result ? clang_EvalResult_getAsDouble(result) : 0.5;
  if (result)
    clang_EvalResult_dispose(result);
  return real_constant(lowering->graph, ir_type(type_of(literal)), number);
}

// An implicit conversion that keeps the type may or may not read its operand. The place is kept,
// and whoever needs the value reads it.
static Operand lower_conversion(Lowering *lowering, CXCursor conversion, CXCursor inner) {
  CXType to = type_of(conversion), from = type_of(inner);
  Operand operand = lower_expression(lowering, inner);
  bool is_explicit = conversion.kind != CXCursor_UnexposedExpr;
  if (to.kind == CXType_Void || is_dependent(to) || to.kind == CXType_Invalid)
    return operand;
  bool follows_inheritance = !is_explicit || conversion.kind == CXCursor_CXXStaticCastExpr;
  if (follows_inheritance && to.kind == CXType_Pointer && from.kind == CXType_Pointer &&
      element_type(to).kind == CXType_Record && !is_same_type(element_type(to), element_type(from)))
    return as_value(
        as_class(lowering, read_operand(lowering, operand), element_type(from), element_type(to)));
  if (follows_inheritance && operand.is_place && to.kind == CXType_Record &&
      !is_same_type(to, from))
    return as_place(as_class(lowering, operand.value, from, to), conversion);
  // An explicit cast to a value has an implicit one under it, which does the reading.
  bool is_read = inner.kind == CXCursor_UnexposedExpr && from.kind != CXType_Record;
  if (is_explicit && operand.is_place && !is_read && !is_dependent(from) && !is_array(from))
    return as_place(operand.value, conversion);
  if (to.kind == CXType_Record || (!is_explicit && is_same_type(to, from)))
    return operand;
  return as_value(unary(lowering->graph, OP_CAST, ir_type(to), read_operand(lowering, operand)));
}

// The compiler's atomics are nameless, and their operands come in the order that clang stores them.
static bool lower_builtin_atomic(Lowering *lowering, CXCursor expression, Cursors children,
                                 Operand *result) {
  Strings tokens = tokens_from(lowering->parse, clang_getCursorLocation(expression), 1);
  const Model *model = tokens.count ? model_named(lowering->parse, tokens.items[0]) : NULL;
  if (!model || strncmp(tokens.items[0], "__atomic_", strlen("__atomic_")) != 0)
    return false;
  if (children.count == 3) {
    CXCursor order = children.items[1];
    children.items[1] = children.items[2];
    children.items[2] = order;
  }
  Call call = {.cursor = expression, .callee = clang_getNullCursor(), .arguments = children};
  *result = lower_primitive(lowering, &call, model);
  return true;
}

static Operand lower_unexposed(Lowering *lowering, CXCursor expression) {
  Cursors children = expressions_in(lowering->parse, expression);
  CXType type = type_of(expression);
  bool is_recovery = type.kind == CXType_Dependent && !lowering->function->is_template;
  Operand result;
  if (children.count == 1 && !is_recovery)
    return lower_conversion(lowering, expression, children.items[0]);
  if (!children.count && !is_recovery)
    return as_value(is_array(type) ? undefined(lowering->graph)
                                   : lower_literal(lowering, expression));
  if (children.count && lower_builtin_atomic(lowering, expression, children, &result))
    return result;
  return as_value(lower_unknown(lowering, expression));
}

const char *dependent_member_name(Lowering *lowering, CXCursor member) {
  Strings tokens = tokens_in(lowering->parse, member);
  int depth = 0;
  for (size_t i = tokens.count; i--;) {
    const char *token = tokens.items[i];
    depth += (int)strspn(token, ">") - (*token == '<');
    if (depth <= 0 && (isalpha((unsigned char)*token) || *token == '_'))
      return token;
  }
  return "member";
}

static bool is_reached_by_arrow(Lowering *lowering, CXCursor member, CXCursor object) {
  CXType type = type_of(object);
  if (!is_dependent(type))
    return type.kind == CXType_Pointer || is_array(type);
  size_t at = tokens_in(lowering->parse, object).count;
  Strings tokens = tokens_in(lowering->parse, member);
  return at < tokens.count && !strcmp(tokens.items[at], "->");
}

// The arguments of a member template are children too, but they stand after the name.
CXCursor written_object(Parse *parse, CXCursor member) {
  Cursors children = expressions_in(parse, member);
  bool has_object =
      children.count &&
      (type_of(children.items[0]).kind == CXType_Record ||
       type_of(children.items[0]).kind == CXType_Pointer ||
       clang_equalLocations(clang_getRangeStart(clang_getCursorExtent(member)),
                            clang_getRangeStart(clang_getCursorExtent(children.items[0]))));
  return has_object ? children.items[0] : clang_getNullCursor();
}

static CXType class_of(CXCursor member) {
  return type_of(clang_getCursorSemanticParent(member));
}

Value *lower_object(Lowering *lowering, CXCursor member) {
  CXCursor object = written_object(lowering->parse, member);
  const FunctionSource *source = lowering->function->source;
  if (clang_Cursor_isNull(object))
    return as_class(lowering, this_pointer(lowering), class_of(source->cursor),
                    class_of(clang_getCursorReferenced(member)));
  return is_reached_by_arrow(lowering, member, object) ? lower_value(lowering, object)
                                                       : lower_address(lowering, object);
}

static Operand lower_member(Lowering *lowering, CXCursor member) {
  CXCursor field = clang_getCursorReferenced(member);
  if (field.kind == CXCursor_VarDecl || field.kind == CXCursor_EnumConstantDecl ||
      is_function(field))
    return lower_reference(lowering, member);
  Value *object = lower_object(lowering, member);
  if (field.kind != CXCursor_FieldDecl)
    return as_place(field_address(lowering->graph, object, dependent_member_name(lowering, member)),
                    member);
  Value *address = member_address(lowering, object, field);
  if (is_reference(type_of(field)))
    address = emit(lowering, member, OP_LOAD, POINTER_TYPE, 1, &address);
  return as_place(address, member);
}

static Operand lower_temporary(Lowering *lowering, CXCursor initializer) {
  Value *temporary = new_local(lowering, "temporary");
  store_local(lowering, temporary, undefined(lowering->graph));
  initialize(lowering, temporary, type_of(initializer), initializer);
  return as_place(temporary, initializer);
}

static Value *lower_allocation(Lowering *lowering, CXCursor expression) {
  Cursors children = expressions_in(lowering->parse, expression);
  bool is_placed = children.count && type_of(children.items[0]).kind == CXType_Pointer &&
                   element_type(type_of(children.items[0])).kind == CXType_Void;
  Value *address = is_placed ? lower_value(lowering, children.items[0])
                             : emit(lowering, expression, OP_OPAQUE, POINTER_TYPE, 0, NULL);
  CXType type = element_type(type_of(expression));
  if (children.count > (size_t)is_placed && is_same_type(type_of(LAST(children)), type) &&
      (is_placed || type.kind == CXType_Record))
    initialize(lowering, address, type, LAST(children));
  return address;
}

static Operand lower_wrapper(Lowering *lowering, CXCursor expression) {
  Cursors children = expressions_in(lowering->parse, expression);
  if (!children.count)
    return as_value(constant(lowering->graph, ir_type(type_of(expression)), 0));
  if (expression.kind == CXCursor_ParenExpr || expression.kind == CXCursor_CompoundLiteralExpr ||
      expression.kind == CXCursor_PackExpansionExpr)
    return lower_expression(lowering, LAST(children));
  return lower_conversion(lowering, expression, LAST(children));
}

Operand lower_expression(Lowering *lowering, CXCursor expression) {
  switch (expression.kind) {
  case CXCursor_IntegerLiteral:
  case CXCursor_CharacterLiteral:
  case CXCursor_CXXBoolLiteralExpr:
  case CXCursor_CXXNullPtrLiteralExpr:
  case CXCursor_UnaryExpr:
  case CXCursor_SizeOfPackExpr:
  case CXCursor_ConceptSpecializationExpr:
  case CXCursor_RequiresExpr:
  case CXCursor_CXXTypeidExpr:
    return as_value(lower_literal(lowering, expression));
  case CXCursor_GNUNullExpr:
    return as_value(constant(lowering->graph, POINTER_TYPE, 0));
  case CXCursor_FloatingLiteral:
    return as_value(lower_float(lowering, expression));
  case CXCursor_StringLiteral:
    return as_value(name_value(lowering->graph, spelling_of(lowering->parse, expression)));
  case CXCursor_DeclRefExpr:
    return lower_reference(lowering, expression);
  case CXCursor_MemberRefExpr:
    return lower_member(lowering, expression);
  case CXCursor_CXXThisExpr:
    return as_value(this_pointer(lowering));
  case CXCursor_ArraySubscriptExpr:
    return lower_subscript(lowering, expression, expressions_in(lowering->parse, expression));
  case CXCursor_UnaryOperator:
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator:
    return lower_operator(lowering, expression);
  case CXCursor_ConditionalOperator:
    return lower_choice(lowering, expression, false);
  case CXCursor_CallExpr:
    return lower_call(lowering, expression, NULL);
  case CXCursor_LambdaExpr:
    return as_value(lower_lambda(lowering, expression));
  case CXCursor_InitListExpr:
  case CXCursor_CXXParenListInitExpr:
    return lower_temporary(lowering, expression);
  case CXCursor_CXXNewExpr:
    return as_value(lower_allocation(lowering, expression));
  case CXCursor_StmtExpr:
    return as_value(lower_statement_expression(lowering, expression));
  case CXCursor_CXXThrowExpr:
    end_path(lowering, END_TRAP);
    return as_value(undefined(lowering->graph));
  case CXCursor_CXXDeleteExpr:
    return as_value(undefined(lowering->graph));
  case CXCursor_UnexposedExpr:
    return lower_unexposed(lowering, expression);
  case CXCursor_ParenExpr:
  case CXCursor_CompoundLiteralExpr:
  case CXCursor_PackExpansionExpr:
  case CXCursor_CStyleCastExpr:
  case CXCursor_CXXStaticCastExpr:
  case CXCursor_CXXDynamicCastExpr:
  case CXCursor_CXXReinterpretCastExpr:
  case CXCursor_CXXConstCastExpr:
  case CXCursor_CXXFunctionalCastExpr:
  case CXCursor_BuiltinBitCastExpr:
    return lower_wrapper(lowering, expression);
  default:
    return as_value(lower_unknown(lowering, expression));
  }
}
