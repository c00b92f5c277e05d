// Turns what a rule wants changed into edits of the user's text. The syntax tree says where
// statements begin and end. Nothing that comes from a macro is touched.
#include "analyzer/frontend/edits.h"

#include "analyzer/frontend/cursors.h"
#include "common/text.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  Parse *parse;
  Sources *sources;
  Cursors path; // From the function down to the innermost cursor that holds the place.
} Syntax;

static bool encloses(const Span *outer, const Span *inner) {
  return span_holds(outer, inner) &&
         (inner->end_line < outer->end_line ||
          (inner->end_line == outer->end_line && inner->end_column <= outer->end_column));
}

static bool is_written_out(CXSourceLocation location) {
  CXFile spelled_in = NULL, expanded_in = NULL;
  unsigned spelled_at = 0, expanded_at = 0;
  clang_getSpellingLocation(location, &spelled_in, NULL, NULL, &spelled_at);
  clang_getExpansionLocation(location, &expanded_in, NULL, NULL, &expanded_at);
  return clang_File_isEqual(spelled_in, expanded_in) && spelled_at == expanded_at;
}

// The path is empty if the place is not the user's to edit.
static Syntax syntax_at(Place place) {
  const FunctionSource *source = place.frame->function->source;
  Syntax syntax = {source->parse, source->parse->compilation->sources, {0}};
  if (place.frame->function->is_library || !place.span)
    return syntax;
  for (CXCursor cursor = source->cursor; !clang_Cursor_isNull(cursor);) {
    if (syntax.path.count && !is_written_out(clang_getRangeStart(clang_getCursorExtent(cursor))))
      return (Syntax){syntax.parse, syntax.sources, {0}};
    PUSH(syntax.parse->arena, syntax.path, cursor);
    Cursors children = children_of(syntax.parse, cursor);
    cursor = clang_getNullCursor();
    EACH (child, children)
      if (encloses(span_of(syntax.parse, *child), place.span))
        cursor = *child;
  }
  return syntax;
}

static const char *start_of(const Syntax *syntax, Span at) {
  const char *line = line_start(syntax->sources, at.file, at.line);
  return line ? line + at.column - 1 : "";
}

static Span start_point(Span at) {
  return (Span){at.file, at.line, at.column, at.line, at.column};
}

static Span end_point(Span at) {
  return (Span){at.file, at.end_line, at.end_column, at.end_line, at.end_column};
}

static const char *text_of(const Syntax *syntax, CXCursor cursor) {
  Span at = *span_of(syntax->parse, cursor);
  const char *start = start_of(syntax, at);
  return arena_strndup(syntax->parse->arena, start,
                       (size_t)(start_of(syntax, end_point(at)) - start));
}

static bool is_loop(CXCursor cursor) {
  return cursor.kind == CXCursor_WhileStmt || cursor.kind == CXCursor_DoStmt ||
         cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_CXXForRangeStmt;
}

// Whether it stands where a statement may: in a block, after a label, or as an arm or a body.
static bool is_statement_of(const Syntax *syntax, CXCursor cursor, CXCursor parent) {
  if (!is_loop(parent) && parent.kind != CXCursor_IfStmt)
    return parent.kind == CXCursor_CompoundStmt || parent.kind == CXCursor_LabelStmt;
  Cursors parts = children_of(syntax->parse, parent);
  if (parent.kind != CXCursor_IfStmt)
    return clang_equalRanges(
        clang_getCursorExtent(cursor),
        clang_getCursorExtent(parent.kind == CXCursor_DoStmt ? parts.items[0] : LAST(parts)));
  Strings before = tokens_in_gap(syntax->parse, clang_getRangeStart(clang_getCursorExtent(parent)),
                                 clang_getRangeStart(clang_getCursorExtent(cursor)));
  int depth = 0;
  EACH (token, before)
    depth += !strcmp(*token, "(") - !strcmp(*token, ")");
  return !depth;
}

// Shortens the path to its innermost statement. False if there is none.
static bool rise_to_statement(Syntax *syntax) {
  Cursors *path = &syntax->path;
  while (path->count > 1 && !is_statement_of(syntax, LAST(*path), path->items[path->count - 2]))
    path->count--;
  return path->count > 1;
}

// With the semicolon, which clang leaves out of most statements. No file if it cannot be told.
static Span whole_statement(const Syntax *syntax, CXCursor statement) {
  Span at = *span_of(syntax->parse, statement);
  const char *end = start_of(syntax, end_point(at));
  size_t blanks = strspn(end, " \t");
  if (end[blanks] == ';')
    at.end_column += (unsigned)blanks + 1;
  else if (!*end || !strchr(";}", end[-1]))
    at.file = NULL;
  return at;
}

static bool starts_line(const Syntax *syntax, Span at) {
  return strspn(line_text(syntax->sources, at.file, at.line), " \t") == at.column - 1;
}

// A line end like that of the place's line, and then that line's indentation.
static const char *new_line(const Syntax *syntax, Span at) {
  const char *line = line_start(syntax->sources, at.file, at.line);
  const char *end = line + strcspn(line, "\r\n");
  return arena_printf(syntax->parse->arena, "%s%.*s",
                      after_prefix(end, "\r\n") ? "\r\n"
                      : *end == '\r'            ? "\r"
                                                : "\n",
                      (int)strspn(line, " \t"), line);
}

static bool add_edit(const Syntax *syntax, Edits *edits, Span at, const char *before,
                     const char *after) {
  PUSH(syntax->parse->arena, *edits,
       (Edit){at, arena_printf(syntax->parse->arena, "%s%s", before, after)});
  return true;
}

static bool insert_beside(const Syntax *syntax, const char *text, bool goes_after, Edits *edits) {
  Arena *arena = syntax->parse->arena;
  Span at = whole_statement(syntax, LAST(syntax->path));
  if (!at.file)
    return false;
  size_t parent = syntax->path.count - 2;
  while (syntax->path.items[parent].kind == CXCursor_LabelStmt)
    parent--;
  if (syntax->path.items[parent].kind != CXCursor_CompoundStmt)
    return add_edit(syntax, edits, start_point(at), "{ ",
                    goes_after ? "" : arena_printf(arena, "%s ", text)) &&
           add_edit(syntax, edits, end_point(at),
                    goes_after ? arena_printf(arena, " %s", text) : "", " }");
  if (!goes_after)
    return add_edit(syntax, edits, start_point(at), text,
                    starts_line(syntax, at) ? new_line(syntax, at) : " ");
  Span end = end_point(at);
  const char *rest = line_text(syntax->sources, end.file, end.line) + end.column - 1;
  const char *next = rest + strspn(rest, " \t");
  if (!starts_line(syntax, at) || (*next && (!after_prefix(next, "//") || strchr(next, '\\'))))
    return add_edit(syntax, edits, end, " ", text);
  end.end_column = end.column += (unsigned)strlen(rest);
  return add_edit(syntax, edits, end, new_line(syntax, at), text);
}

// Device code cannot be put where the host's compiler sees it.
static bool takes_device_code(Place place) {
  const Function *function = place.frame->function;
  return function->is_lambda || !(function->sides & SIDE_HOST);
}

// The place, or the call that leads to it, in the given frame. No span if it lies elsewhere.
static Place seen_from(Place place, const Frame *frame) {
  while (place.frame && place.frame != frame)
    place = (Place){place.frame->called_at, place.frame->caller};
  return place.frame ? place : (Place){NULL, frame};
}

static enum CXChildVisitResult stop_at_jump(CXCursor child, CXCursor parent, CXClientData data) {
  (void)parent, (void)data;
  return child.kind == CXCursor_ReturnStmt || child.kind == CXCursor_GotoStmt
             ? CXChildVisit_Break
             : CXChildVisit_Recurse;
}

static bool insert_at_start_of_arm(Syntax *syntax, Place later, const char *text, Edits *edits) {
  Syntax inner = syntax_at(later);
  size_t arm = syntax->path.count;
  if (inner.path.count <= arm ||
      !is_statement_of(syntax, inner.path.items[arm], LAST(syntax->path)))
    return false;
  inner.path.count = arm + 1;
  if (LAST(inner.path).kind == CXCursor_CompoundStmt) {
    CXCursor first = children_of(syntax->parse, LAST(inner.path)).items[0];
    PUSH(syntax->parse->arena, inner.path, first);
  }
  return insert_beside(&inner, text, false, edits);
}

bool insert_after(Place place, Place later, const char *text, Edits *edits) {
  Syntax syntax = syntax_at(place);
  if (!rise_to_statement(&syntax) || !takes_device_code(place))
    return false;
  CXCursor statement = LAST(syntax.path);
  Place goal = seen_from(later, place.frame);
  if (goal.span && span_holds(span_of(syntax.parse, statement), goal.span))
    return insert_at_start_of_arm(&syntax, goal, text, edits);
  bool may_leave =
      statement.kind == CXCursor_ReturnStmt || clang_visitChildren(statement, stop_at_jump, NULL);
  if (may_leave && !goal.span)
    return place.frame->caller &&
           insert_after((Place){place.frame->called_at, place.frame->caller}, later, text, edits);
  return insert_beside(&syntax, text, true, edits);
}

bool insert_before(Place place, Place earlier, const char *text, Edits *edits) {
  Syntax syntax = syntax_at(place);
  if (!rise_to_statement(&syntax) || !takes_device_code(place) || is_loop(LAST(syntax.path)))
    return false;
  const Span *own = seen_from(earlier, place.frame).span;
  return !(own && span_holds(span_of(syntax.parse, LAST(syntax.path)), own)) &&
         insert_beside(&syntax, text, false, edits);
}

// The outermost expression that is written just at the place, without implicit conversions.
static bool find_expression(Syntax *syntax, Place place, CXCursor *expression) {
  EACH (cursor, syntax->path) {
    if (!clang_isExpression(cursor->kind) || !encloses(place.span, span_of(syntax->parse, *cursor)))
      continue;
    *expression = stripped(syntax->parse, *cursor);
    syntax->path.count = (size_t)(cursor - syntax->path.items);
    return true;
  }
  return false;
}

bool replace_call(Place place, const char *callee, const char *text, Edits *edits) {
  Syntax syntax = syntax_at(place);
  CXCursor call;
  return find_expression(&syntax, place, &call) && call.kind == CXCursor_CallExpr &&
         !strcmp(spelling_of(syntax.parse, call), callee) &&
         add_edit(&syntax, edits, *place.span, text, "");
}

static const char *address_text(const Syntax *syntax, CXCursor lvalue) {
  const char *text = text_of(syntax, lvalue);
  if (lvalue.kind == CXCursor_UnaryOperator && *text == '*')
    return text + 1;
  bool is_postfix = lvalue.kind == CXCursor_DeclRefExpr || lvalue.kind == CXCursor_MemberRefExpr ||
                    lvalue.kind == CXCursor_ArraySubscriptExpr;
  return is_postfix && !clang_Cursor_isBitField(clang_getCursorReferenced(lvalue))
             ? arena_printf(syntax->parse->arena, "&%s", text)
             : NULL;
}

bool store_atomically(Place place, Edits *edits) {
  Syntax syntax = syntax_at(place);
  if (!rise_to_statement(&syntax) || !takes_device_code(place))
    return false;
  CXCursor assignment = LAST(syntax.path);
  Cursors sides = expressions_in(syntax.parse, assignment);
  if (clang_getCursorBinaryOperatorKind(assignment) != CXBinaryOperator_Assign)
    return false;
  enum CXTypeKind kind = type_of(sides.items[0]).kind;
  const char *address = address_text(&syntax, stripped(syntax.parse, sides.items[0]));
  return address && (kind == CXType_Int || kind == CXType_UInt || kind == CXType_ULongLong) &&
         add_edit(&syntax, edits, *span_of(syntax.parse, assignment), "atomicExch",
                  arena_printf(syntax.parse->arena, "(%s, %s)", address,
                               text_of(&syntax, sides.items[1])));
}

static bool is_in_template(CXCursor cursor) {
  for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
    if (!clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)))
      return true;
  return false;
}

static const char *volatile_type(const Syntax *syntax, CXCursor read) {
  Arena *arena = syntax->parse->arena;
  const char *name = take_string(syntax->parse, clang_getTypeSpelling(clang_getCursorType(read)));
  // The type of one instantiation will not do for the others.
  if (is_in_template(syntax->path.items[0]) || strchr(name, '('))
    return arena_printf(arena, "volatile __typeof__(%s)", text_of(syntax, read));
  return strchr(name, '*') ? arena_printf(arena, "%svolatile", name)
                           : arena_printf(arena, "volatile %s", name);
}

bool read_as_volatile(Place place, Edits *edits) {
  Syntax syntax = syntax_at(place);
  CXCursor read;
  if (!find_expression(&syntax, place, &read) || ir_type(type_of(read)).kind == TYPE_OTHER)
    return false;
  Arena *arena = syntax.parse->arena;
  bool is_cached_load =
      read.kind == CXCursor_CallExpr && !strcmp(spelling_of(syntax.parse, read), "__ldg");
  const char *address =
      is_cached_load
          ? arena_printf(arena, "(%s)", text_of(&syntax, clang_Cursor_getArgument(read, 0)))
          : address_text(&syntax, read);
  if (!address)
    return false;
  Span at = *span_of(syntax.parse, read);
  const char *after = start_of(&syntax, end_point(at));
  after += strspn(after, " \t\r\n");
  Span before = at;
  before.column--;
  bool needs_brackets = strchr("[.(", *after) || after_prefix(after, "->") ||
                        after_prefix(after, "++") || after_prefix(after, "--") ||
                        (at.column > 1 && *start_of(&syntax, before) == '/');
  return add_edit(&syntax, edits, at, needs_brackets ? "(" : "",
                  arena_printf(arena, "*(%s *)%s%s", volatile_type(&syntax, read), address,
                               needs_brackets ? ")" : ""));
}

bool make_assembly_volatile(Place place, Edits *edits) {
  Syntax syntax = syntax_at(place);
  if (!rise_to_statement(&syntax) || LAST(syntax.path).kind != CXCursor_GCCAsmStmt)
    return false;
  Span at = start_point(*span_of(syntax.parse, LAST(syntax.path)));
  at.end_column = at.column += (unsigned)strspn(start_of(&syntax, at), "_asm");
  return add_edit(&syntax, edits, at, " volatile", "");
}
