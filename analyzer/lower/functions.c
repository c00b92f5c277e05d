#include "analyzer/lower/lowering.h"

#include <string.h>

static Value *parameter_value(Lowering *lowering, size_t position, Type type) {
  return pure_value(lowering->graph,
                    &(Value){.op = OP_PARAMETER,
                             .type = type,
                             .number = (int64_t)position,
                             .name = lowering->function->parameters.items[position].name});
}

static void receive_parameters(Lowering *lowering, const FunctionSource *source) {
  size_t position = 0;
  if (takes_this(source->cursor))
    lowering->self = parameter_value(lowering, position++, POINTER_TYPE);
  EACH (parameter, source->parameters) {
    CXType type = type_of(*parameter);
    Value *value =
        parameter_value(lowering, position++, is_array(type) ? POINTER_TYPE : ir_type(type));
    Value *address = new_local(lowering, value->name);
    declare_local(lowering, *parameter, address);
    store_local(lowering, address, value);
  }
}

static bool is_closure(Parse *parse, CXCursor owner) {
  return owner.kind == CXCursor_ClassDecl && clang_Cursor_isAnonymous(owner) &&
         strstr(spelling_of(parse, owner), "lambda");
}

// A library's call may never be inlined, so it does not spare the callee from being a root.
static void mark_callees(const Function *function) {
  EACH_INSTR (instruction, function->body) {
    const Value *target = (*instruction)->op == OP_CALL ? (*instruction)->operands[0] : NULL;
    if (target && target->op == OP_FUNCTION && !function->is_library &&
        target->function->definition != function->definition)
      target->function->definition->is_called = true;
  }
}

void lower_function(Function *function) {
  if (function->body || !function->has_body)
    return;
  const FunctionSource *source = function->source;
  Parse *parse = source->parse;
  CXCursor cursor = source->cursor, owner = clang_getCursorSemanticParent(cursor);
  Graph *graph = function->body = NEW(parse->arena, Graph);
  graph->arena = parse->arena;
  Lowering lowering = {.parse = parse,
                       .function = function,
                       .graph = graph,
                       .block = new_block(graph),
                       .closure = is_closure(parse, owner) ? owner : clang_getNullCursor(),
                       .result_type = clang_getCanonicalType(clang_getCursorResultType(cursor)),
                       .scope = &function->at};
  lowering.epilogue = new_block(graph);
  lowering.result = new_local(&lowering, "result");
  store_local(&lowering, lowering.result, undefined(graph));
  receive_parameters(&lowering, source);
  if (cursor.kind == CXCursor_Constructor ||
      clang_getTemplateCursorKind(cursor) == CXCursor_Constructor)
    initialize_members(&lowering, cursor);
  Cursors children = children_of(parse, cursor);
  EACH (child, children)
    if (child->kind == CXCursor_CompoundStmt || child->kind == CXCursor_CXXTryStmt)
      lower_statement(&lowering, *child);
  jump_and_enter(&lowering, lowering.epilogue);
  if (cursor.kind == CXCursor_Destructor)
    destroy_members(&lowering, &function->at, lowering.self, type_of(owner));
  analyze_graph(graph);
  mark_callees(function);
  arena_free(&parse->scratch);
}
