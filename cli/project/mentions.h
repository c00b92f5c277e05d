// What a file's text says of kernels, read with no parser.
#ifndef CUDALINT_PROJECT_MENTIONS_H
#define CUDALINT_PROJECT_MENTIONS_H

#include "common/base/arena.h"

#include <ctype.h>

static inline bool is_letter(char c) {
  return isalnum((unsigned char)c) || c == '_';
}

// These give names without their namespaces. The second may list words that name no kernel.
Strings kernels_defined_in(Arena *arena, const char *text);
Strings kernels_launched_in(Arena *arena, const char *text);
bool has_main_in(const char *text);

#endif
