// Builds the user's source with nvcc, so that it holds PTX with line information.
#ifndef CUDALINT_NVCC_H
#define CUDALINT_NVCC_H

#include "common/arena.h"

typedef struct {
  const char *folder;  // For all that nvcc writes.
  Strings flags;       // The user's.
  unsigned target;     // The lowest architecture stated; 0 if none was.
  unsigned capability; // Of the GPU; 0 if there is none.
  Strings sources;
  const char *runtime; // The library to link in the place of libcudart; NULL for that itself.
  const char *driver;  // Text to follow the first source; may be NULL.
} Build;

// NULL if there is no toolkit.
const char *find_nvcc(Arena *arena);
// Each returns NULL, or what went wrong after showing what nvcc said.
const char *build_executable(Arena *arena, Build build, const char **path);
// The PTX of the first source.
const char *build_ptx(Arena *arena, Build build, const char **ptx);

#endif
