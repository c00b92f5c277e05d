// What a compiler's command line says about how a file is read and built.
#ifndef CUDALINT_NVCC_FLAGS_H
#define CUDALINT_NVCC_FLAGS_H

#include "common/nvcc/options.h"
#include "common/nvcc/targets.h"

typedef struct {
  Strings folders, system_folders; // Of headers.
  Strings definitions;             // -D and -U, each as one word.
  Strings forced_includes;
  const char *standard; // Such as "c++17"; NULL if not given.
  Targets targets;
  unsigned lowest_target, highest_target; // Such as 60 and 90; 0 if none was given.
  bool is_cuda;                           // By -x, whatever the file's suffix.
  bool is_relocatable;
  Strings for_nvcc;  // All that bears on the program, with each value as a word of its own.
  const char *stray; // The first word that means nothing to nvcc, or NULL.
} SourceFlags;

typedef struct {
  Strings words;
  const char *folder; // Where its relative paths start; NULL for the working directory.
  bool is_for_clang;  // Commas in its values separate nothing.
} FlagLine;

// Adds to `flags`, and follows response files. Returns NULL, or what is wrong.
const char *read_flags(Arena *arena, FlagLine line, SourceFlags *flags);
bool has_source_suffix(const char *path);
bool has_header_suffix(const char *path);

#endif
