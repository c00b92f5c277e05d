// The edit that passes a stream. The call may stand in a macro's argument, as checked calls do.
#include "analyzer/parse/syntax.h"

#include <string.h>

typedef struct {
  Parse *parse;
  const Span *place;
  CXCursor call;
  const char *stream;
  unsigned streams, calls;
  bool is_out_of_reach;
} StreamSearch;

static bool is_same_span(const Span *a, const Span *b) {
  return encloses(a, b) && encloses(b, a);
}

static void note_variable(StreamSearch *search, CXCursor variable, CXCursor scope) {
  const Span *at = span_of(search->parse, variable);
  if ((variable.kind != CXCursor_VarDecl && variable.kind != CXCursor_ParmDecl) ||
      !is_stream_type(search->parse, type_of(variable)))
    return;
  search->streams++;
  search->stream = spelling_of(search->parse, variable);
  search->is_out_of_reach |= !*search->stream || !span_precedes(at, search->place) ||
                             !encloses(span_of(search->parse, scope), search->place);
}

static void search_in(StreamSearch *search, CXCursor cursor, CXCursor scope) {
  Cursors children = children_of(search->parse, cursor);
  EACH (child, children) {
    note_variable(search, *child, scope);
    if (child->kind == CXCursor_CallExpr &&
        is_same_span(span_of(search->parse, *child), search->place)) {
      search->call = *child;
      search->calls++;
    }
    search_in(search, *child,
              clang_isStatement(child->kind) && child->kind != CXCursor_DeclStmt ? *child : scope);
  }
}

static bool is_written(CXCursor call, int position) {
  return position < clang_Cursor_getNumArguments(call) &&
         !clang_Range_isNull(
             clang_getCursorExtent(clang_Cursor_getArgument(call, (unsigned)position)));
}

// The text goes after the last argument that is written, where only `closer` may follow it.
static bool append_argument(const Syntax *syntax, CXCursor call, const char *closer,
                            const char *text, Edits *edits) {
  int count = 0;
  while (is_written(call, count))
    count++;
  Span at = *span_of(syntax->parse, call);
  size_t length = strlen(closer);
  if (!count || at.end_column <= length)
    return false;
  at = end_point(at);
  at.end_column = at.column -= (unsigned)length;
  return !strncmp(start_of(syntax, at), closer, length) && add_edit(syntax, edits, at, ", ", text);
}

bool pass_stream(Place place, Edits *edits) {
  const Function *function = place.frame->function;
  const FunctionSource *source = function->source;
  Parse *parse = source->parse;
  Syntax syntax = {parse, parse->compilation->sources, {0}};
  StreamSearch search = {parse, .place = place.span};
  if (function->is_library || function->is_lambda)
    return false;
  search_in(&search, source->cursor, source->cursor);
  if (search.streams != 1 || search.is_out_of_reach || !search.calls)
    return false;
  Cursors parts = expressions_in(parse, search.call);
  int count = clang_Cursor_getNumArguments(search.call);
  if (count >= 0 && parts.count == (size_t)count + 2 && parts.items[1].kind == CXCursor_CallExpr)
    return !is_written(parts.items[1], 3) &&
           append_argument(&syntax, parts.items[1], ">>>",
                           arena_printf(parse->arena, "%s%s",
                                        is_written(parts.items[1], 2) ? "" : "0, ", search.stream),
                           edits);
  int written = 0;
  while (is_written(search.call, written))
    written++;
  CXCursor callee = clang_getCursorReferenced(search.call);
  const char *name = spelling_of(parse, callee);
  return written < count &&
         is_stream_type(parse, type_of(clang_Cursor_getArgument(callee, (unsigned)written))) &&
         strstr(text_of(&syntax, search.call), name) &&
         append_argument(&syntax, search.call, ")", search.stream, edits);
}
