// The edits that add a statement. Nothing that comes from a macro is touched.
#include "analyzer/parse/includes.h"
#include "analyzer/parse/syntax.h"
#include "common/base/files.h"
#include "common/base/text.h"

#include <string.h>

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

// Under other macros, what precedes it may be an `if` or a loop whose body it is.
static bool follows_statement(const Syntax *syntax) {
  CXCursor statement = LAST(syntax->path), parent = syntax->path.items[syntax->path.count - 2];
  Strings before = tokens_in_gap(syntax->parse, clang_getRangeStart(clang_getCursorExtent(parent)),
                                 clang_getRangeStart(clang_getCursorExtent(statement)));
  return before.count && strlen(LAST(before)) == 1 && strchr(";{}:", *LAST(before));
}

static bool precedes_hidden_else(const char *end) {
  const char *line = next_line(end);
  while (line && strchr("#\r\n", line[strspn(line, " \t")]))
    line = next_line(line);
  return line && holds_directive(end, line) && after_prefix(line + strspn(line, " \t"), "else");
}

static bool insert_beside(const Syntax *syntax, const char *text, bool goes_after, Edits *edits) {
  Arena *arena = syntax->parse->arena;
  Span at = whole_statement(syntax, LAST(syntax->path));
  if (!at.file)
    return false;
  const char *begin = start_of(syntax, at), *past = start_of(syntax, end_point(at));
  size_t parent = syntax->path.count - 2;
  while (is_label(syntax->path.items[parent]))
    parent--;
  bool needs_braces =
      syntax->path.items[parent].kind != CXCursor_CompoundStmt ||
      (!goes_after && LAST(syntax->path).kind != CXCursor_DeclStmt && !follows_statement(syntax));
  if (needs_braces ? holds_directive(begin, past) : goes_after && precedes_hidden_else(past))
    return false;
  if (needs_braces)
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

// A pragma must stay next to its loop.
static Span with_pragmas(const Syntax *syntax, Span at) {
  while (starts_line(syntax, at) && at.line > 1) {
    const char *line = line_text(syntax->sources, at.file, at.line - 1);
    if (!after_directive(line, "pragma"))
      break;
    at.line--;
    at.column = (unsigned)strspn(line, " \t") + 1;
  }
  return at;
}

bool insert_before_loop(Place place, const char *text, Edits *edits) {
  Syntax syntax = syntax_at(place);
  if (!rise_to_statement(&syntax) || !takes_device_code(place))
    return false;
  Span loop = *span_of(syntax.parse, LAST(syntax.path)), first = with_pragmas(&syntax, loop);
  if (first.line == loop.line)
    return insert_beside(&syntax, text, false, edits);
  const char *break_and_indent = new_line(&syntax, loop);
  int line_end = (int)strspn(break_and_indent, "\r\n");
  first.column = 1;
  return add_edit(&syntax, edits, start_point(first), break_and_indent + line_end,
                  arena_printf(syntax.parse->arena, "%s%.*s", text, line_end, break_and_indent));
}
