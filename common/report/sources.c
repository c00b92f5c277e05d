#include "common/report/sources.h"

#include "common/base/files.h"
#include "common/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

const char *read_text(Arena *arena, const char *path, unsigned most_mebibytes, const char **text) {
  return is_special_file(path) ? "it is not a regular file"
                               : read_stream(arena, path, most_mebibytes, text);
}

const char *read_stream(Arena *arena, const char *path, unsigned most_mebibytes,
                        const char **text) {
  size_t size = 0;
  const char *bytes = read_file_within(arena, path, (size_t)most_mebibytes << 20, &size);
  if (!bytes && errno == EFBIG)
    return arena_printf(arena, "it is larger than the limit of %u MiB", most_mebibytes);
  if (!bytes)
    return strerror(errno);
  if (after_prefix(bytes, "\xff\xfe") || after_prefix(bytes, "\xfe\xff"))
    return "it is UTF-16 text; save it as UTF-8";
  if (strlen(bytes) != size)
    return "it is a binary file, not text";
  *text = bytes;
  return NULL;
}

Sources open_sources(Arena *arena) {
  return (Sources){.arena = arena, .opened_at = time(NULL)};
}

Source *source_at(Sources *sources, const char *path) {
  Arena *arena = sources->arena;
  Source *source = map_get(&sources->by_path, path, strlen(path));
  if (source)
    return source;
  const char *resolved = resolved_path(arena, path);
  source = map_get(&sources->by_path, resolved, strlen(resolved));
  if (!source) {
    source = NEW(arena, Source);
    source->path = resolved;
    source->problem = read_text(arena, path, LARGEST_SOURCE_MIB, &source->text);
    source->saved_text = source->text;
    *map_slot(arena, &sources->by_path, resolved, strlen(resolved)) = source;
  }
  *map_slot(arena, &sources->by_path, path, strlen(path)) = source;
  return source;
}

void overlay_source(Sources *sources, const char *path, const char *text) {
  Source *source = source_at(sources, path);
  *source = (Source){.path = source->path, .text = text, .saved_text = source->saved_text};
  EACH (known, sources->overlays)
    if (*known == source)
      return;
  PUSH(sources->arena, sources->overlays, source);
}

const char *line_start(Sources *sources, const char *path, unsigned line) {
  Source *source = source_at(sources, path);
  if (source->text && !source->lines.count)
    for (const char *at = without_byte_order_mark(source->text); at; at = next_line(at))
      PUSH(sources->arena, source->lines, at);
  return line && line <= source->lines.count ? source->lines.items[line - 1] : NULL;
}

const char *line_text(Sources *sources, const char *path, unsigned line) {
  const char *start = line_start(sources, path, line);
  return start ? arena_strndup(sources->arena, start, strcspn(start, "\r\n")) : "";
}

const char *comment_in(const char *line) {
  for (char quote = 0; *line; line++) {
    if (quote && *line == '\\' && line[1])
      line++;
    else if (*line == quote)
      quote = 0;
    else if (!quote &&
             (*line == '"' || (*line == '\'' && line[1] && (line[1] == '\\' || line[2] == '\''))))
      quote = *line;
    else if (!quote && *line == '/' && (line[1] == '/' || line[1] == '*'))
      break;
  }
  return line;
}

const char *code_at(Sources *sources, Span at) {
  const char *line = line_text(sources, at.file, at.line);
  // A comment that stands before the place is no end of the code.
  const char *end =
      comment_in(at.column && at.column <= strlen(line) ? line + at.column - 1 : line);
  line += strspn(line, " \t");
  while (end > line && isspace((unsigned char)end[-1]))
    end--;
  return arena_strndup(sources->arena, line, end > line ? (size_t)(end - line) : 0);
}

static unsigned utf16_column(Sources *sources, const char *path, unsigned line, unsigned column) {
  const char *start = line_start(sources, path, line);
  return start && column ? utf16_length(start, column - 1) + 1 : column + !column;
}

Span in_utf16(Sources *sources, Span at) {
  at.column = utf16_column(sources, at.file, at.line, at.column);
  at.end_column = utf16_column(sources, at.file, at.end_line, at.end_column);
  return at;
}

Span first_line_of(Sources *sources, Span at) {
  if (at.end_line != at.line)
    at.end_column = (unsigned)strlen(line_text(sources, at.file, at.line)) + 1;
  at.end_line = at.line;
  at.end_column = at.end_column > at.column ? at.end_column : at.column + 1;
  return at;
}
