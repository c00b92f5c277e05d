#include "analyzer/parse/syntax.h"

#include "analyzer/parse/includes.h"
#include "common/base/files.h"

#include <string.h>

bool encloses(const Span *outer, const Span *inner) {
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

Syntax syntax_at(Place place) {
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

const char *start_of(const Syntax *syntax, Span at) {
  const char *line = line_start(syntax->sources, at.file, at.line);
  return line ? line + at.column - 1 : "";
}

Span start_point(Span at) {
  return (Span){at.file, at.line, at.column, at.line, at.column};
}

Span end_point(Span at) {
  return (Span){at.file, at.end_line, at.end_column, at.end_line, at.end_column};
}

const char *text_of(const Syntax *syntax, CXCursor cursor) {
  Span at = *span_of(syntax->parse, cursor);
  const char *start = start_of(syntax, at);
  return arena_strndup(syntax->parse->arena, start,
                       (size_t)(start_of(syntax, end_point(at)) - start));
}

bool is_loop(CXCursor cursor) {
  return cursor.kind == CXCursor_WhileStmt || cursor.kind == CXCursor_DoStmt ||
         cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_CXXForRangeStmt;
}

bool is_label(CXCursor cursor) {
  return cursor.kind == CXCursor_LabelStmt || cursor.kind == CXCursor_CaseStmt ||
         cursor.kind == CXCursor_DefaultStmt;
}

bool is_statement_of(const Syntax *syntax, CXCursor cursor, CXCursor parent) {
  if (!is_loop(parent) && parent.kind != CXCursor_IfStmt)
    return parent.kind == CXCursor_CompoundStmt || is_label(parent);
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

bool rise_to_statement(Syntax *syntax) {
  Cursors *path = &syntax->path;
  while (path->count > 1 && !is_statement_of(syntax, LAST(*path), path->items[path->count - 2]))
    path->count--;
  return path->count > 1;
}

bool add_edit(const Syntax *syntax, Edits *edits, Span at, const char *before, const char *after) {
  PUSH(syntax->parse->arena, *edits,
       (Edit){at, arena_printf(syntax->parse->arena, "%s%s", before, after)});
  return true;
}

bool holds_directive(const char *begin, const char *end) {
  for (const char *line = next_line(begin); line && line < end; line = next_line(line))
    if (line[strspn(line, " \t")] == '#' && !after_directive(line, "pragma"))
      return true;
  return false;
}

bool takes_device_code(Place place) {
  return !(place.frame->function->sides & SIDE_HOST);
}
