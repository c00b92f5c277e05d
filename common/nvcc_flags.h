// What a compiler's command line says about how a file is read.
#ifndef CUDALINT_NVCC_FLAGS_H
#define CUDALINT_NVCC_FLAGS_H

#include "common/arena.h"

#include <stdbool.h>

typedef struct {
  Strings folders, system_folders; // Of headers.
  Strings definitions;             // -D and -U, each as one word.
  Strings forced_includes;
  const char *standard; // Such as "c++17"; NULL if not given.
  // The lowest and highest virtual architectures, such as 60 and 90; 0 if none was given.
  unsigned lowest_target, highest_target;
  bool has_specific_features; // The highest has a suffix, as sm_90a does.
  Strings for_nvcc;           // All of the above, and the libraries, in nvcc's spelling.
} SourceFlags;

typedef struct {
  Strings words;
  const char *folder; // Where its relative paths start; NULL for the working directory.
  bool is_for_clang;  // Commas in its values separate nothing.
} FlagLine;

// Adds to `flags`, and follows response files. Flags that do not bear on reading the source are
// skipped. Returns NULL, or what is wrong.
const char *read_flags(Arena *arena, FlagLine line, SourceFlags *flags);
// Whether the word after this one is its value.
bool nvcc_flag_takes_next_word(const char *word);
// Whether a command line may give this flag before `--`.
bool is_source_flag(const char *word);
bool has_source_suffix(const char *path);
bool has_header_suffix(const char *path);

#endif
