// Comments that turn a rule off for a line, or for a range of lines.
#ifndef CUDALINT_LINT_SUPPRESSIONS_H
#define CUDALINT_LINT_SUPPRESSIONS_H

#include "common/report/sources.h"

typedef struct {
  const char *pattern; // Of rule ids.
  Span at;
  unsigned silenced_line, last_line; // The second is 0 until a range has its end.
  bool is_used;
} Suppression;
typedef VEC(Suppression) Suppressions;

// `known` keeps those of the files that were read.
Suppressions *suppressions_in(Sources *sources, Map *known, const char *path);
// Marks the comments that apply as used.
bool is_suppressed(Sources *sources, Map *known, const Finding *finding);

#endif
