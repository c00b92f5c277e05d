#include "verifier/gpu/rewrite/edits.h"

#include <stdlib.h>
#include <string.h>

void replace_text(PtxEdits *edits, size_t begin, size_t end, const char *text) {
  PtxEdit edit = {begin, end, edits->list.count, text};
  PUSH(edits->arena, edits->list, edit);
}

void insert_text(PtxEdits *edits, size_t at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  replace_text(edits, at, at, arena_vprintf(edits->arena, format, arguments));
  va_end(arguments);
}

static int compare_edits(const void *left, const void *right) {
  const PtxEdit *a = left, *b = right;
  if (a->begin != b->begin)
    return a->begin < b->begin ? -1 : 1;
  if (a->end != b->end)
    return a->end < b->end ? -1 : 1;
  return a->serial < b->serial ? -1 : 1;
}

char *apply_edits(PtxEdits *edits, const char *text, size_t size) {
  if (edits->list.count)
    qsort(edits->list.items, edits->list.count, sizeof(PtxEdit), compare_edits);
  size_t room = size + 1, copied = 0;
  EACH (edit, edits->list)
    room += strlen(edit->text);
  char *result = arena_alloc(edits->arena, room), *out = result;
  EACH (edit, edits->list) {
    out = stpcpy(mempcpy(out, text + copied, edit->begin - copied), edit->text);
    copied = edit->end;
  }
  memcpy(out, text + copied, size - copied);
  return result;
}
