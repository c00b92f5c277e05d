// Statements, and the clean-ups that leaving a scope runs.
#include "analyzer/lower/lowering.h"

#include <ctype.h>
#include <string.h>

struct Switch {
  Value *subject;
  Block *dispatch; // Where the comparison for the next case goes.
  Block *otherwise;
};

typedef struct {
  size_t cleanup_depth;
  const Span *outer;
} OpenScope;

static void run_cleanups(Lowering *lowering, size_t depth, const Value *spared) {
  for (size_t i = lowering->cleanups.count; i-- > depth;) {
    Cleanup cleanup = lowering->cleanups.items[i];
    if (cleanup.address != spared)
      destroy(lowering, cleanup.declared_at, cleanup.address, cleanup.type);
  }
}

static OpenScope open_scope(Lowering *lowering, CXCursor statement) {
  OpenScope scope = {lowering->cleanups.count, lowering->scope};
  lowering->scope = span_of(lowering->parse, statement);
  return scope;
}

static void close_scope(Lowering *lowering, OpenScope scope) {
  run_cleanups(lowering, scope.cleanup_depth, NULL);
  lowering->cleanups.count = scope.cleanup_depth;
  lowering->scope = scope.outer;
}

static void leave_to(Lowering *lowering, JumpTarget target) {
  run_cleanups(lowering, target.cleanup_depth, NULL);
  if (target.block)
    jump(lowering, target.block);
}

static JumpTarget target_here(Lowering *lowering, Block *block) {
  return (JumpTarget){block, lowering->cleanups.count};
}

static void lower_scoped(Lowering *lowering, CXCursor statement) {
  size_t depth = lowering->cleanups.count;
  lower_statement(lowering, statement);
  close_scope(lowering, (OpenScope){depth, lowering->scope});
}

// clang drops a statement that it cannot parse, and with no further error one that uses a bad
// declaration. What stood between these two may have done anything.
static void mark_dropped_code(Lowering *lowering, CXCursor compound, const CXCursor *before,
                              const CXCursor *after) {
  const Function *function = lowering->function;
  bool may_have_lost_code = function->sides == SIDE_HOST ? lowering->parse->has_errors
                                                         : lowering->parse->unit.unread.count;
  if (!may_have_lost_code || function->is_library)
    return;
  CXSourceRange whole = clang_getCursorExtent(compound);
  Strings tokens = tokens_in_gap(
      lowering->parse,
      before ? clang_getRangeEnd(clang_getCursorExtent(*before)) : clang_getRangeStart(whole),
      after ? clang_getRangeStart(clang_getCursorExtent(*after)) : clang_getRangeEnd(whole));
  bool has_word = false;
  EACH (token, tokens) {
    if (**token == '#')
      return;
    has_word |= isalpha((unsigned char)**token) || **token == '_';
  }
  if (has_word)
    emit(lowering, compound, OP_UNKNOWN, OTHER_TYPE, 0, NULL);
}

static Value *lower_compound(Lowering *lowering, CXCursor compound, bool wants_value) {
  OpenScope scope = open_scope(lowering, compound);
  Cursors statements = children_of(lowering->parse, compound);
  const CXCursor *previous = NULL;
  Value *value = undefined(lowering->graph);
  EACH (statement, statements) {
    mark_dropped_code(lowering, compound, previous, statement);
    if (wants_value && statement == &LAST(statements) && clang_isExpression(statement->kind))
      value = lower_value(lowering, *statement);
    else
      lower_statement(lowering, *statement);
    previous = statement;
  }
  mark_dropped_code(lowering, compound, previous, NULL);
  close_scope(lowering, scope);
  return value;
}

Value *lower_statement_expression(Lowering *lowering, CXCursor expression) {
  Cursors parts = children_of(lowering->parse, expression);
  return parts.count ? lower_compound(lowering, parts.items[0], true) : undefined(lowering->graph);
}

// Lowers the declarations that lead an if, a while or a switch, and gives the parts after them.
static Cursors after_declarations(Lowering *lowering, Cursors parts) {
  for (; parts.count > 2 &&
         (parts.items->kind == CXCursor_DeclStmt || parts.items->kind == CXCursor_VarDecl);
       parts.items++, parts.count--)
    lower_statement(lowering, parts.items[0]);
  return parts;
}

static void lower_if(Lowering *lowering, CXCursor statement, Cursors parts) {
  OpenScope scope = open_scope(lowering, statement);
  parts = after_declarations(lowering, parts);
  // The condition is a bool, so an expression of another type before it is an init-statement.
  if (parts.count == 4 || (parts.count == 3 && type_of(parts.items[1]).kind == CXType_Bool &&
                           ir_type(type_of(parts.items[0])).kind == TYPE_INTEGER)) {
    lower_statement(lowering, *parts.items++);
    parts.count--;
  }
  Graph *graph = lowering->graph;
  Block *arms[] = {new_block(graph), new_block(graph)}, *done = new_block(graph);
  lower_condition(lowering, parts.items[0], arms[0], arms[1]);
  for (size_t i = 0; i < COUNT_OF(arms); i++) {
    lowering->block = arms[i];
    // An arm that a constant rules out may hold code that means nothing for this instantiation.
    if (i + 1 < parts.count &&
        (arms[i]->previous.count || lowering->labels.count || lowering->current_switch))
      lower_scoped(lowering, parts.items[i + 1]);
    jump(lowering, done);
  }
  lowering->block = done;
  close_scope(lowering, scope);
}

static void lower_loop_body(Lowering *lowering, CXCursor body, Block *next, Block *done) {
  JumpTarget outer_break = lowering->on_break, outer_continue = lowering->on_continue;
  lowering->on_break = target_here(lowering, done);
  lowering->on_continue = target_here(lowering, next);
  lower_scoped(lowering, body);
  lowering->on_break = outer_break;
  lowering->on_continue = outer_continue;
  jump_and_enter(lowering, next);
}

static Block *enter_loop(Lowering *lowering, CXCursor statement) {
  Block *header = new_block(lowering->graph);
  header->loop_place.span = span_of(lowering->parse, statement);
  jump_and_enter(lowering, header);
  return header;
}

static void lower_while(Lowering *lowering, CXCursor statement, Cursors parts) {
  Graph *graph = lowering->graph;
  Block *header = enter_loop(lowering, statement), *body = new_block(graph),
        *done = new_block(graph);
  parts = after_declarations(lowering, parts);
  lower_condition(lowering, parts.items[0], body, done);
  lowering->block = body;
  lower_loop_body(lowering, parts.items[1], new_block(graph), done);
  jump(lowering, header);
  lowering->block = done;
}

static void lower_do(Lowering *lowering, CXCursor statement, Cursors parts) {
  Graph *graph = lowering->graph;
  Block *header = enter_loop(lowering, statement), *again = new_block(graph),
        *done = new_block(graph);
  lower_loop_body(lowering, parts.items[0], new_block(graph), done);
  lower_condition(lowering, parts.items[1], again, done);
  lowering->block = again;
  jump(lowering, header);
  lowering->block = done;
}

enum { FOR_INIT, FOR_CONDITION, FOR_STEP, FOR_CLAUSES };

// libclang leaves out the empty clauses of a for, so the text has to say which those are.
static void find_written_clauses(Parse *parse, CXCursor statement, bool is_written[FOR_CLAUSES]) {
  enum { LONGEST_HEAD = 1024 };
  Strings tokens = tokens_from(parse, clang_getCursorLocation(statement), LONGEST_HEAD);
  int depth = 1;
  for (size_t i = 2, clause = 0; i < tokens.count && depth && clause < FOR_CLAUSES; i++) {
    char symbol = *tokens.items[i];
    depth += !!strchr("({", symbol) - !!strchr(")}", symbol);
    if (symbol == ';' && depth == 1)
      clause++;
    else if (depth)
      is_written[clause] = true;
  }
}

static void lower_for(Lowering *lowering, CXCursor statement, Cursors parts) {
  Graph *graph = lowering->graph;
  OpenScope scope = open_scope(lowering, statement);
  const CXCursor *part = parts.items, *last = &LAST(parts);
  bool is_full = parts.count > FOR_CLAUSES && !has_child(statement, CXCursor_VarDecl);
  bool is_written[FOR_CLAUSES] = {is_full, is_full, is_full};
  if (!is_full && parts.count > 1)
    find_written_clauses(lowering->parse, statement, is_written);
  if (is_written[FOR_INIT] && part < last)
    lower_statement(lowering, *part++);
  Block *header = enter_loop(lowering, statement), *done = new_block(graph);
  if (part->kind == CXCursor_VarDecl && part < last)
    lower_statement(lowering, *part++);
  if (is_written[FOR_CONDITION] && part < last) {
    Block *body = new_block(graph);
    lower_condition(lowering, *part++, body, done);
    lowering->block = body;
  }
  lower_loop_body(lowering, *last, new_block(graph), done);
  if (part < last)
    lower_statement(lowering, *part);
  jump(lowering, header);
  lowering->block = done;
  close_scope(lowering, scope);
}

// The hidden iterator becomes an index. Only an array's length is known.
static void lower_range_for(Lowering *lowering, CXCursor statement, Cursors parts) {
  Graph *graph = lowering->graph;
  CXCursor variable = parts.items[parts.count - 3], range = parts.items[parts.count - 2];
  CXType type = type_of(range);
  Value *address = lower_address(lowering, range), *counter = new_local(lowering, "index");
  Value *length = type.kind == CXType_ConstantArray
                      ? constant(graph, INDEX_TYPE, clang_getArraySize(type))
                      : mix(graph, RANGE_LENGTH, INDEX_TYPE, 1, &address);
  store_local(lowering, counter, constant(graph, INDEX_TYPE, 0));
  Block *header = enter_loop(lowering, statement), *body = new_block(graph),
        *done = new_block(graph);
  Value *index = load_local(lowering, counter, INDEX_TYPE);
  branch(lowering, header->loop_place.span, binary(graph, OP_LESS, BOOL_TYPE, index, length), body,
         done);
  lowering->block = body;
  Operand element = as_place(
      indexed(graph, OP_ELEMENT, address, index, is_array(type) ? size_of(element_type(type)) : 0),
      variable);
  Value *local = new_local(lowering, spelling_of(lowering->parse, variable));
  declare_local(lowering, variable, local);
  store_local(lowering, local,
              is_reference(type_of(variable)) ? element.value : read_operand(lowering, element));
  lower_loop_body(lowering, LAST(parts), new_block(graph), done);
  store_local(lowering, counter,
              binary(graph, OP_ADD, INDEX_TYPE, index, constant(graph, INDEX_TYPE, 1)));
  jump(lowering, header);
  lowering->block = done;
}

static void lower_switch(Lowering *lowering, Cursors parts) {
  parts = after_declarations(lowering, parts);
  Block *done = new_block(lowering->graph);
  Switch state = {.subject = lower_value(lowering, parts.items[parts.count - 2]),
                  .otherwise = done};
  state.dispatch = lowering->block;
  Switch *outer = lowering->current_switch;
  JumpTarget outer_break = lowering->on_break;
  lowering->current_switch = &state;
  lowering->on_break = target_here(lowering, done);
  lowering->block = new_block(lowering->graph);
  lower_scoped(lowering, LAST(parts));
  jump(lowering, done);
  lowering->block = state.dispatch;
  jump(lowering, state.otherwise);
  lowering->block = done;
  lowering->current_switch = outer;
  lowering->on_break = outer_break;
}

static void lower_case(Lowering *lowering, CXCursor statement, Cursors parts) {
  Switch *state = lowering->current_switch;
  Block *entry = new_block(lowering->graph);
  jump(lowering, entry);
  if (state && statement.kind == CXCursor_DefaultStmt) {
    state->otherwise = entry;
  } else if (state) {
    lowering->block = state->dispatch;
    state->dispatch = new_block(lowering->graph);
    Value *matches = equal(lowering->graph, state->subject, lower_value(lowering, parts.items[0]));
    branch(lowering, span_of(lowering->parse, parts.items[0]), matches, entry, state->dispatch);
  }
  lowering->block = entry;
  lower_statement(lowering, LAST(parts));
}

static Block *labelled_block(Lowering *lowering, CXCursor label) {
  const char *name = spelling_of(lowering->parse, label);
  void **slot = map_slot(lowering->graph->arena, &lowering->labels, name, strlen(name));
  if (!*slot)
    *slot = new_block(lowering->graph);
  return *slot;
}

static void lower_label(Lowering *lowering, CXCursor statement, Cursors parts) {
  Block *block = labelled_block(lowering, statement);
  block->loop_place.span = span_of(lowering->parse, statement);
  jump_and_enter(lowering, block);
  lower_statement(lowering, parts.items[0]);
}

static void lower_goto(Lowering *lowering, CXCursor statement, CXCursor label) {
  Parse *parse = lowering->parse;
  const Span *destination = span_of(parse, clang_getCursorReferenced(label));
  JumpTarget target = target_here(lowering, labelled_block(lowering, label));
  for (; target.cleanup_depth; target.cleanup_depth--) {
    const Cleanup *cleanup = &lowering->cleanups.items[target.cleanup_depth - 1];
    if (span_holds(cleanup->scope, destination) && span_precedes(cleanup->declared_at, destination))
      break;
  }
  // A loop made with goto reaches from its label to its last jump.
  Span *loop = (Span *)target.block->loop_place.span;
  if (loop) {
    loop->end_line = span_of(parse, statement)->end_line;
    loop->end_column = span_of(parse, statement)->end_column;
  }
  leave_to(lowering, target);
}

// A returned variable becomes the caller's object, so a guard that is handed back stays locked.
static Value *returned_variable(Lowering *lowering, CXCursor result) {
  CXCursor inner = stripped(lowering->parse, result);
  if (inner.kind != CXCursor_CallExpr || clang_Cursor_getNumArguments(inner) != 1 ||
      clang_getCursorReferenced(inner).kind != CXCursor_Constructor)
    return NULL;
  CXCursor name = stripped(lowering->parse, clang_Cursor_getArgument(inner, 0));
  CXCursor variable = clang_getCursorReferenced(name);
  if (name.kind != CXCursor_DeclRefExpr || variable.kind != CXCursor_VarDecl ||
      !clang_equalTypes(type_of(variable), lowering->result_type))
    return NULL;
  return *slot_of(lowering->graph->arena, &lowering->locals, variable);
}

static void lower_return(Lowering *lowering, Cursors parts) {
  Value *variable = parts.count ? returned_variable(lowering, parts.items[0]) : NULL;
  if (variable)
    store_local(lowering, lowering->result, load_local(lowering, variable, OTHER_TYPE));
  else if (parts.count)
    initialize(lowering, lowering->result, lowering->result_type, parts.items[0]);
  run_cleanups(lowering, 0, variable);
  lowering->block->has_return = true;
  jump(lowering, lowering->epilogue);
}

static size_t fewest_parts(enum CXCursorKind kind) {
  switch (kind) {
  case CXCursor_CXXForRangeStmt:
    return 3;
  case CXCursor_IfStmt:
  case CXCursor_WhileStmt:
  case CXCursor_DoStmt:
  case CXCursor_SwitchStmt:
    return 2;
  case CXCursor_ForStmt:
  case CXCursor_CaseStmt:
  case CXCursor_DefaultStmt:
  case CXCursor_LabelStmt:
  case CXCursor_GotoStmt:
  case CXCursor_CXXTryStmt:
  case CXCursor_UnexposedStmt:
    return 1;
  default:
    return 0;
  }
}

static void lower_structured(Lowering *lowering, CXCursor statement, Cursors parts) {
  // clang-format off
  switch (statement.kind) {
  case CXCursor_IfStmt: lower_if(lowering, statement, parts); break;
  case CXCursor_WhileStmt: lower_while(lowering, statement, parts); break;
  case CXCursor_DoStmt: lower_do(lowering, statement, parts); break;
  case CXCursor_ForStmt: lower_for(lowering, statement, parts); break;
  case CXCursor_CXXForRangeStmt: lower_range_for(lowering, statement, parts); break;
  case CXCursor_SwitchStmt: lower_switch(lowering, parts); break;
  case CXCursor_CaseStmt: case CXCursor_DefaultStmt: lower_case(lowering, statement, parts); break;
  case CXCursor_LabelStmt: lower_label(lowering, statement, parts); break;
  case CXCursor_GotoStmt: lower_goto(lowering, statement, parts.items[0]); break;
  case CXCursor_BreakStmt: leave_to(lowering, lowering->on_break); break;
  case CXCursor_ContinueStmt: leave_to(lowering, lowering->on_continue); break;
  case CXCursor_ReturnStmt: lower_return(lowering, parts); break;
  case CXCursor_CXXTryStmt: lower_statement(lowering, parts.items[0]); break;
  case CXCursor_UnexposedStmt: lower_statement(lowering, LAST(parts)); break; // #pragma unroll
  case CXCursor_GCCAsmStmt: lower_assembly(lowering, statement); break;
  case CXCursor_NullStmt: break;
  default: emit(lowering, statement, OP_UNKNOWN, OTHER_TYPE, 0, NULL);
  }
  // clang-format on
}

void lower_statement(Lowering *lowering, CXCursor statement) {
  if (clang_isExpression(statement.kind)) {
    lower_expression(lowering, statement);
  } else if (clang_isDeclaration(statement.kind)) {
    lower_declaration(lowering, statement);
  } else if (statement.kind == CXCursor_CompoundStmt) {
    lower_compound(lowering, statement, false);
  } else {
    Cursors parts = children_of(lowering->parse, statement);
    if (statement.kind == CXCursor_DeclStmt) {
      EACH (declaration, parts)
        lower_declaration(lowering, *declaration);
    } else if (parts.count < fewest_parts(statement.kind)) {
      emit(lowering, statement, OP_UNKNOWN, OTHER_TYPE, 0, NULL);
    } else {
      lower_structured(lowering, statement, parts);
    }
  }
}
