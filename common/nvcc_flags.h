// What an nvcc command line says about how a file is read.
#ifndef CUDALINT_NVCC_FLAGS_H
#define CUDALINT_NVCC_FLAGS_H

#include "common/arena.h"

#include <stdbool.h>

typedef struct {
  Strings preprocessor; // Include paths and macros, in clang's spelling.
  const char *standard; // Such as "c++17"; NULL if not given.
  // The lowest and highest virtual architectures, such as 60 and 90; 0 if none was given.
  unsigned lowest_target, highest_target;
  bool has_specific_features; // The highest has a suffix, as sm_90a does.
} SourceFlags;

// Returns NULL, or what is wrong. Flags that do not bear on reading the source are skipped.
const char *read_nvcc_flags(Arena *arena, Strings words, SourceFlags *flags);
// Whether the word after this one is its value.
bool nvcc_flag_takes_next_word(const char *word);
// Whether a command line may give this flag before `--`.
bool is_source_flag(const char *word);
bool has_source_suffix(const char *path);

#endif
