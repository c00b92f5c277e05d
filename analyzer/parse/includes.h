// Reads #include lines without a preprocessor.
#ifndef CUDALINT_PARSE_INCLUDES_H
#define CUDALINT_PARSE_INCLUDES_H

#include "common/base/arena.h"

typedef struct {
  const char *name;
  bool is_quoted;
} Include;

// What follows `#word` and its blanks, if the text starts with that directive; else NULL.
const char *after_directive(const char *text, const char *word);
// Reads <name> or "name". Returns its end, or NULL.
const char *read_header_name(Arena *arena, const char *text, Include *include);
// Where the compiler finds it, of the includer's folder and `folders`; NULL if in none.
const char *find_header(Arena *arena, Include include, const char *includer, Strings folders);

#endif
