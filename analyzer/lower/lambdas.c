// A closure is a struct with a field for each variable that its body names: the value, or the
// address if it is captured by reference. libclang shows neither the fields nor the modes.
#include "analyzer/lower/lowering.h"

#include <string.h>

static bool captures_by_reference(Parse *parse, CXCursor closure, const char *name) {
  enum { LONGEST_INTRODUCER = 512 };
  Strings tokens = tokens_from(parse, clang_getCursorLocation(closure), LONGEST_INTRODUCER);
  bool by_default = false;
  int depth = 0;
  for (size_t i = 0; i + 2 < tokens.count && (depth || !i); i++) {
    char symbol = *tokens.items[i];
    depth += !!strchr("[({", symbol) - !!strchr("])}", symbol);
    if (depth != 1 || (i && symbol != ','))
      continue;
    bool has_ampersand = !strcmp(tokens.items[i + 1], "&");
    const char *captured = tokens.items[i + 1 + has_ampersand];
    if (!strcmp(captured, name))
      return has_ampersand;
    by_default |= has_ampersand && strchr(",]", *captured);
  }
  return by_default;
}

Value *captured_address(Lowering *lowering, const char *name) {
  if (clang_Cursor_isNull(lowering->closure))
    return address_of(lowering, as_value(mix(lowering->graph, name, OTHER_TYPE, 0, NULL)));
  Value *field = field_address(lowering->graph, lowering->self, name);
  return captures_by_reference(lowering->parse, lowering->closure, name)
             ? load_local(lowering, field, POINTER_TYPE)
             : field;
}

Value *this_pointer(Lowering *lowering) {
  if (!lowering->self)
    return undefined(lowering->graph);
  if (clang_Cursor_isNull(lowering->closure))
    return lowering->self;
  return load_local(lowering, field_address(lowering->graph, lowering->self, "this"), POINTER_TYPE);
}

typedef struct {
  Lowering *lowering;
  CXCursor lambda, closure;
  Map settled; // The lambda's own variables, and the ones already captured.
  Value *address;
} Captures;

static bool settle(Captures *captures, CXCursor variable) {
  void **slot = slot_of(captures->lowering->graph->arena, &captures->settled, variable);
  bool is_new = !*slot;
  *slot = captures;
  return is_new;
}

static void capture(Captures *captures, CXCursor variable, CXCursor use) {
  Lowering *lowering = captures->lowering;
  const char *name = spelling_of(lowering->parse, variable);
  Operand operand = variable_operand(lowering, variable, use);
  Value *value = captures_by_reference(lowering->parse, captures->closure, name)
                     ? address_of(lowering, operand)
                 : operand.is_place && is_array(type_of(use))
                     ? load_local(lowering, operand.value, OTHER_TYPE)
                     : read_operand(lowering, operand);
  store_local(lowering, field_address(lowering->graph, captures->address, name), value);
}

static enum CXChildVisitResult visit_use(CXCursor cursor, CXCursor parent, CXClientData data) {
  Captures *captures = data;
  Lowering *lowering = captures->lowering;
  if (clang_isDeclaration(cursor.kind))
    settle(captures, cursor);
  if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_VariableRef)
    return CXChildVisit_Recurse;
  CXCursor variable = clang_getCursorReferenced(cursor);
  if ((variable.kind != CXCursor_VarDecl && variable.kind != CXCursor_ParmDecl &&
       variable.kind != CXCursor_UnexposedDecl) ||
      has_static_storage(variable))
    return CXChildVisit_Recurse;
  if (cursor.kind == CXCursor_DeclRefExpr) {
    if (settle(captures, variable))
      capture(captures, variable, cursor);
  } else if (clang_equalLocations(clang_getCursorLocation(cursor),
                                  clang_getCursorLocation(variable)) &&
             settle(captures, variable) && clang_equalCursors(parent, captures->lambda)) {
    Value *field =
        field_address(lowering->graph, captures->address, spelling_of(lowering->parse, variable));
    initialize(lowering, field, type_of(variable), clang_Cursor_getVarDeclInitializer(variable));
  }
  return CXChildVisit_Continue;
}

// A lambda that only a library calls must still be analysed, as a root.
static void register_body(Lowering *lowering, CXType closure) {
  Parse *parse = lowering->parse;
  Cursors methods = methods_of(parse, closure);
  EACH (method, methods) {
    if (strcmp(spelling_of(parse, *method), "operator()") != 0)
      continue;
    Function *body = function_of(parse, *method);
    body->is_lambda = true;
    if (body->sides == SIDE_HOST)
      body->sides = lowering->function->sides;
    if (body->has_body && body->is_in_main_file)
      PUSH(parse->arena, parse->unit.functions, body);
  }
}

Value *lower_lambda(Lowering *lowering, CXCursor lambda) {
  Graph *graph = lowering->graph;
  Captures captures = {.lowering = lowering,
                       .lambda = lambda,
                       .closure = clang_getTypeDeclaration(type_of(lambda)),
                       .address = new_local(lowering, "closure")};
  store_local(
      lowering, captures.address,
      with_member(graph, undefined(graph), name_value(graph, CLOSURE_MARK), undefined(graph)));
  if (lowering->self)
    store_local(lowering, field_address(graph, captures.address, "this"), this_pointer(lowering));
  clang_visitChildren(lambda, visit_use, &captures);
  register_body(lowering, type_of(lambda));
  return load_local(lowering, captures.address, OTHER_TYPE);
}
