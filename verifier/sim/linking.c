// Joins the PTX of files that were built with -rdc. Names that are visible to the linker are shared
// as they stand; each part's files, literals and debugging strings get numbers of their own.
#include "common/base/text.h"
#include "verifier/sim/server.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FILES_OF_A_PART = 4096 };

static size_t word_length(const char *text) {
  size_t length = *text == '.';
  while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$')
    length++;
  return length;
}

static void write_part(FILE *whole, const char *text, size_t part) {
  bool names_file = false;
  while (*text) {
    size_t length =
        *text == '"' || after_prefix(text, "//") ? strcspn(text, "\n") : word_length(text);
    if (part && (after_prefix(text, ".version") || after_prefix(text, ".target") ||
                 after_prefix(text, ".address_size")))
      length = strcspn(text, "\n");
    else if (names_file && isdigit((unsigned char)*text))
      fprintf(whole, "%zu", strtoul(text, NULL, 10) + part * FILES_OF_A_PART);
    else if (after_prefix(text, "$str") || after_prefix(text, "__unnamed_") ||
             after_prefix(text, "$L__info_"))
      fprintf(whole, "%.*s_of_%zu", (int)length, text, part);
    else
      fwrite(text, 1, length ? length : 1, whole);
    if (length)
      names_file = (length == strlen(".loc") && after_prefix(text, ".loc")) ||
                   after_prefix(text, ".file") ||
                   (length == strlen("inlined_at") && after_prefix(text, "inlined_at"));
    text += length ? length : 1;
  }
}

const char *link_ptx(Arena *arena, Strings parts) {
  char *text = NULL;
  size_t size = 0;
  FILE *whole = open_memstream(&text, &size);
  for (size_t i = 0; whole && i < parts.count; i++)
    write_part(whole, parts.items[i], i);
  const char *kept = whole && !fclose(whole) ? arena_strndup(arena, text, size) : NULL;
  free(text);
  return kept;
}
