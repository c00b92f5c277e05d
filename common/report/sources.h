// The text of the files that a run looks at, each read once. An editor's buffer, or a file with its
// fixes applied, can stand in for what is on disk.
#ifndef CUDALINT_REPORT_SOURCES_H
#define CUDALINT_REPORT_SOURCES_H

#include "common/base/map.h"
#include "common/report/findings.h"

#include <time.h>

enum { LARGEST_SOURCE_MIB = 32 };

typedef struct {
  const char *path;       // Resolved.
  const char *text;       // NULL if there is a problem.
  const char *saved_text; // What the file held before any overlay.
  const char *problem;    // Why it cannot be used as text.
  Strings lines;          // Where each starts, once one was asked for.
} Source;

typedef struct {
  Arena *arena;
  Map by_path;
  VEC(Source *) overlays;
  time_t opened_at; // No file was read earlier.
} Sources;

Sources open_sources(Arena *arena);

// Returns NULL, or why the file is not text that we take.
const char *read_text(Arena *arena, const char *path, unsigned most_mebibytes, const char **text);
// The same for a path on the command line, which may be a pipe.
const char *read_stream(Arena *arena, const char *path, unsigned most_mebibytes, const char **text);
Source *source_at(Sources *sources, const char *path);
void overlay_source(Sources *sources, const char *path, const char *text);
// Where the line starts in the file's text, after any byte order mark; NULL if there is none.
const char *line_start(Sources *sources, const char *path, unsigned line);
// Without its line end; "" if there is no such line.
const char *line_text(Sources *sources, const char *path, unsigned line);
// Where the line's first comment starts, or its end.
const char *comment_in(const char *line);
// The place's first line, without its comment and outer blanks.
const char *code_at(Sources *sources, Span at);
// The same place, with columns that count UTF-16 code units.
Span in_utf16(Sources *sources, Span at);
// The part of the place that lies on its first line.
Span first_line_of(Sources *sources, Span at);

#endif
