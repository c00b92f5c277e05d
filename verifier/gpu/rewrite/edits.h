// Changes to a text, given in any order and applied in one pass.
#ifndef CUDALINT_REWRITE_EDITS_H
#define CUDALINT_REWRITE_EDITS_H

#include "common/base/arena.h"

typedef struct {
  size_t begin, end, serial;
  const char *text;
} PtxEdit;

typedef struct {
  Arena *arena;
  VEC(PtxEdit) list;
} PtxEdits;

// Insertions at one byte keep their order, and come before a replacement that starts there.
void insert_text(PtxEdits *edits, size_t at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Replacements must not overlap.
void replace_text(PtxEdits *edits, size_t begin, size_t end, const char *text);
char *apply_edits(PtxEdits *edits, const char *text, size_t size);

#endif
