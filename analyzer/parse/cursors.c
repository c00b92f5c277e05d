#include "analyzer/parse/cursors.h"

#include "common/base/files.h"

#include <string.h>

const char *take_string(Parse *parse, CXString string) {
  const char *text = clang_getCString(string);
  const char *copy = arena_strdup(parse->arena, text ? text : "");
  clang_disposeString(string);
  return copy;
}

const char *spelling_of(Parse *parse, CXCursor cursor) {
  return take_string(parse, clang_getCursorSpelling(cursor));
}

// Cooperative groups keep their version in a namespace that is not inline.
static bool is_version_namespace(Parse *parse, CXCursor scope) {
  return clang_Cursor_isInlineNamespace(scope) ||
         (scope.kind == CXCursor_Namespace &&
          !strncmp(spelling_of(parse, scope), "__v", strlen("__v")));
}

const char *qualified_name(Parse *parse, CXCursor declaration) {
  const char *name = spelling_of(parse, declaration);
  if (strncmp(name, "operator", strlen("operator")) != 0)
    name = arena_strndup(parse->arena, name, strcspn(name, "<"));
  for (CXCursor scope = clang_getCursorSemanticParent(declaration); clang_isDeclaration(scope.kind);
       scope = clang_getCursorSemanticParent(scope)) {
    if (scope.kind == CXCursor_LinkageSpec || is_version_namespace(parse, scope) ||
        clang_Cursor_isAnonymous(scope))
      continue;
    name = arena_printf(parse->arena, "%s::%s", spelling_of(parse, scope), name);
  }
  return name;
}

typedef struct {
  Arena *arena;
  Cursors found;
  bool wants_expressions;
} Collector;

static enum CXChildVisitResult collect(CXCursor child, CXCursor parent, CXClientData data) {
  (void)parent;
  Collector *collector = data;
  if (!collector->wants_expressions || clang_isExpression(child.kind))
    PUSH(collector->arena, collector->found, child);
  return CXChildVisit_Continue;
}

Cursors children_of(Parse *parse, CXCursor cursor) {
  Collector collector = {.arena = &parse->scratch};
  clang_visitChildren(cursor, collect, &collector);
  return collector.found;
}

Cursors expressions_in(Parse *parse, CXCursor cursor) {
  Collector collector = {.arena = &parse->scratch, .wants_expressions = true};
  clang_visitChildren(cursor, collect, &collector);
  return collector.found;
}

static enum CXChildVisitResult stop_at_kind(CXCursor child, CXCursor parent, CXClientData kind) {
  (void)parent;
  return child.kind == *(enum CXCursorKind *)kind ? CXChildVisit_Break : CXChildVisit_Continue;
}

bool has_child(CXCursor cursor, enum CXCursorKind kind) {
  return clang_visitChildren(cursor, stop_at_kind, &kind);
}

CXCursor stripped(Parse *parse, CXCursor expression) {
  while (expression.kind == CXCursor_UnexposedExpr || expression.kind == CXCursor_ParenExpr) {
    Cursors inner = expressions_in(parse, expression);
    if (inner.count != 1)
      break;
    expression = inner.items[0];
  }
  return expression;
}

bool is_function(CXCursor cursor) {
  return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
         cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
         cursor.kind == CXCursor_ConversionFunction || cursor.kind == CXCursor_FunctionTemplate;
}

bool is_in_library(CXCursor cursor) {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

bool evaluate_integer(CXCursor cursor, int64_t *number) {
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  if (!result)
    return false;
  bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
  if (is_integer)
    *number = clang_EvalResult_getAsLongLong(result);
  clang_EvalResult_dispose(result);
  return is_integer;
}

// The first word of a declaration's cursor is the declaration itself, and unlike clang_hashCursor
// it never collides.
void **slot_of(Arena *arena, Map *map, CXCursor declaration) {
  CXCursor canonical = clang_getCanonicalCursor(declaration);
  return map_slot(arena, map, &canonical.data[0], sizeof canonical.data[0]);
}

typedef struct {
  const char *name;
  unsigned mark_size; // Of a byte order mark, which clang counts among the first line's columns.
  const char *text;   // NULL until read_source().
  size_t size;
  CXSourceLocation start;
} SourceFile;

static SourceFile *source_file(Parse *parse, CXFile file) {
  void **slot = map_slot(parse->arena, &parse->files, &file, sizeof file);
  return *slot = *slot ? *slot : NEW(parse->arena, SourceFile);
}

// Each of libclang's look-ups by file searches all macro expansions, so they are made just once.
static SourceFile *read_source(Parse *parse, CXFile file) {
  SourceFile *source = source_file(parse, file);
  if (file && !source->text) {
    source->text = clang_getFileContents(parse->tree, file, &source->size);
    source->start = clang_getLocation(parse->tree, file, 1, 1);
  }
  return source;
}

static const SourceFile *named_file(Parse *parse, CXFile file, CXSourceLocation within) {
  SourceFile *source = source_file(parse, file);
  if (source->name)
    return source;
  source->name = file ? take_string(parse, clang_getFileName(file)) : "";
  if (!file || clang_Location_isInSystemHeader(within) || !read_source(parse, file)->text)
    return source;
  source->mark_size = (unsigned)(without_byte_order_mark(source->text) - source->text);
  // A header's name would otherwise depend on the way to it.
  source->name = clang_Location_isFromMainFile(source->start)
                     ? parse->compilation->path
                     : path_from(parse->arena, ".", source->name);
  return source;
}

// The locations of one file are numbered by byte.
static CXSourceLocation location_in(const SourceFile *source, size_t offset) {
  CXSourceLocation location = source->start;
  location.int_data += (unsigned)(offset < source->size ? offset : source->size);
  return location;
}

bool is_in_main_file(Parse *parse, CXCursor cursor) {
  CXFile file = NULL;
  unsigned offset = 0;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, &offset);
  if (parse->compilation->focus)
    return clang_File_isEqual(file, clang_getFile(parse->tree, parse->compilation->focus));
  return file && clang_Location_isFromMainFile(location_in(read_source(parse, file), offset));
}

Span span_of_range(Parse *parse, CXSourceRange range) {
  Span span = {0};
  CXFile file = NULL, end_file = NULL;
  clang_getFileLocation(clang_getRangeStart(range), &file, &span.line, &span.column, NULL);
  clang_getFileLocation(clang_getRangeEnd(range), &end_file, &span.end_line, &span.end_column,
                        NULL);
  const SourceFile *source = named_file(parse, file, clang_getRangeStart(range));
  span.file = source->name;
  // A range that starts in one argument of a macro can end in an earlier one.
  if (end_file != file || span.end_line < span.line ||
      (span.end_line == span.line && span.end_column <= span.column)) {
    span.end_line = span.line;
    span.end_column = span.column + 1;
  }
  span.column -= span.line == 1 && span.column > source->mark_size ? source->mark_size : 0;
  span.end_column -=
      span.end_line == 1 && span.end_column > source->mark_size ? source->mark_size : 0;
  return span;
}

const Span *span_of(Parse *parse, CXCursor cursor) {
  Span *span = NEW(parse->arena, Span);
  *span = span_of_range(parse, clang_getCursorExtent(cursor));
  return span;
}

static bool is_before(unsigned line, unsigned column, unsigned other_line, unsigned other_column) {
  return line < other_line || (line == other_line && column < other_column);
}

bool span_precedes(const Span *a, const Span *b) {
  return is_before(a->line, a->column, b->line, b->column);
}

bool span_holds(const Span *outer, const Span *inner) {
  return outer->file == inner->file && !span_precedes(inner, outer) &&
         is_before(inner->line, inner->column, outer->end_line, outer->end_column);
}

static Strings tokens_between(Parse *parse, CXFile file, unsigned begin, unsigned end) {
  Strings words = {0};
  const SourceFile *source = read_source(parse, file);
  if (!source->text || end <= begin)
    return words;
  CXSourceRange range = clang_getRange(location_in(source, begin), location_in(source, end));
  CXToken *tokens = NULL;
  unsigned count = 0;
  clang_tokenize(parse->tree, range, &tokens, &count);
  for (unsigned i = 0; i < count; i++) {
    const char *word = take_string(parse, clang_getTokenSpelling(parse->tree, tokens[i]));
    // A token at the start of a continued line is spelled with the continuation.
    // libclang goes on to the first token past any blanks at the end.
    if (clang_getTokenKind(tokens[i]) != CXToken_Comment &&
        clang_getTokenLocation(parse->tree, tokens[i]).int_data < location_in(source, end).int_data)
      PUSH(parse->arena, words, word + strspn(word, "\\\r\n"));
  }
  clang_disposeTokens(parse->tree, tokens, count);
  return words;
}

Strings tokens_from(Parse *parse, CXSourceLocation location, unsigned bytes) {
  CXFile file = NULL;
  unsigned offset = 0;
  clang_getSpellingLocation(location, &file, NULL, NULL, &offset);
  return tokens_between(parse, file, offset, offset + bytes);
}

Strings tokens_in_gap(Parse *parse, CXSourceLocation from, CXSourceLocation to) {
  CXFile file = NULL, end_file = NULL;
  unsigned begin = 0, end = 0;
  clang_getFileLocation(from, &file, NULL, NULL, &begin);
  clang_getExpansionLocation(to, &end_file, NULL, NULL, &end);
  return tokens_between(parse, file, begin, file == end_file ? end : 0);
}

Strings tokens_in(Parse *parse, CXCursor cursor) {
  CXSourceRange range = clang_getCursorExtent(cursor);
  CXFile file = NULL;
  unsigned begin = 0, end = 0;
  clang_getFileLocation(clang_getRangeStart(range), &file, NULL, NULL, &begin);
  clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &end);
  return tokens_between(parse, file, begin, end);
}
