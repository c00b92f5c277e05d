// The edits that rewrite an access or a call. Nothing that comes from a macro is touched.
#include "analyzer/parse/syntax.h"
#include "common/base/text.h"

#include <fnmatch.h>
#include <string.h>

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

// The variable whose declaration gives the expression its type; a null cursor for a member.
static CXCursor typed_variable(const Syntax *syntax, CXCursor expression) {
  expression = stripped(syntax->parse, expression);
  if (expression.kind == CXCursor_DeclRefExpr)
    return clang_getCursorReferenced(expression);
  Cursors parts = expressions_in(syntax->parse, expression);
  if (expression.kind == CXCursor_CallExpr &&
      !strcmp(spelling_of(syntax->parse, expression), "__ldg"))
    return typed_variable(syntax, LAST(parts));
  bool follows_first = expression.kind == CXCursor_ArraySubscriptExpr ||
                       expression.kind == CXCursor_UnaryOperator ||
                       expression.kind == CXCursor_BinaryOperator;
  return follows_first && parts.count && ir_type(type_of(parts.items[0])).kind != TYPE_INTEGER
             ? typed_variable(syntax, parts.items[0])
             : clang_getNullCursor();
}

// Whether its type is spelled in keywords, which no macro, typedef or template argument can change.
static bool has_fixed_type(const Syntax *syntax, CXCursor expression) {
  CXCursor variable = typed_variable(syntax, expression);
  if (variable.kind != CXCursor_VarDecl && variable.kind != CXCursor_ParmDecl)
    return false;
  const Span *declared = span_of(syntax->parse, variable),
             *used = span_of(syntax->parse, expression);
  const Span *function = span_of(syntax->parse, syntax->path.items[0]);
  if (!declared->file || strcmp(declared->file, used->file) != 0 || !span_precedes(declared, used))
    return false;
  const char *begin = start_of(syntax, *declared);
  if (holds_directive(start_of(syntax, span_precedes(function, declared) ? *function : *declared),
                      start_of(syntax, *used)))
    return false;
  const char *name = spelling_of(syntax->parse, variable);
  char *rest = arena_strndup(syntax->parse->arena, begin, strcspn(begin, ",;=[)("));
  bool is_named = false;
  for (const char *word; !is_named && (word = strsep(&rest, " \t\r\n*&"));) {
    is_named = !strcmp(word, name);
    if (!is_named &&
        fnmatch("?(?(un)signed|char|short|int|long|bool|float|double|const|static|extern|"
                "__@(restrict|device|shared|managed)__|__restrict)",
                word, FNM_EXTMATCH))
      return false;
  }
  return true;
}

static const char *volatile_type(const Syntax *syntax, CXCursor access) {
  Arena *arena = syntax->parse->arena;
  if (!has_fixed_type(syntax, access))
    return arena_printf(arena, "volatile __typeof__(%s)", text_of(syntax, access));
  const char *name = take_string(syntax->parse, clang_getTypeSpelling(type_of(access)));
  return arena_printf(arena, strchr(name, '*') ? "%svolatile" : "volatile %s", name);
}

// atomicExch() takes few types, so one that may change gets a volatile store.
bool store_atomically(Place place, Edits *edits) {
  Syntax syntax = syntax_at(place);
  if (!rise_to_statement(&syntax) || !takes_device_code(place))
    return false;
  Arena *arena = syntax.parse->arena;
  CXCursor assignment = LAST(syntax.path);
  Cursors sides = expressions_in(syntax.parse, assignment);
  if (clang_getCursorBinaryOperatorKind(assignment) != CXBinaryOperator_Assign ||
      strchr(text_of(&syntax, assignment), '#'))
    return false;
  CXCursor word = stripped(syntax.parse, sides.items[0]);
  enum CXTypeKind kind = type_of(word).kind;
  const char *address = address_text(&syntax, word), *value = text_of(&syntax, sides.items[1]);
  if (!address || (kind != CXType_Int && kind != CXType_UInt && kind != CXType_ULongLong))
    return false;
  return add_edit(
      &syntax, edits, *span_of(syntax.parse, assignment),
      has_fixed_type(&syntax, word)
          ? arena_printf(arena, "atomicExch(%s, %s)", address, value)
          : arena_printf(arena, "*(%s *)%s = %s", volatile_type(&syntax, word), address, value),
      "");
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
  if (!address || strchr(text_of(&syntax, read), '#'))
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
