// Builds the user's source with nvcc, so that it holds PTX with line information.
#ifndef CUDALINT_BUILD_NVCC_H
#define CUDALINT_BUILD_NVCC_H

#include "common/nvcc/flags.h"

typedef struct {
  const char *path;
  SourceFlags flags;
  Target target;
} BuildUnit;

typedef struct {
  const char *folder; // For all that nvcc writes.
  VEC(BuildUnit) units;
  const char *runtime;      // The library to link in the place of libcudart; NULL for that itself.
  const char *host_library; // If set, it watches the host's accesses, where the compiler allows.
  const char *harness;      // Text to follow the first source; may be NULL.
  const char *dependency_file; // If set, it gets a make rule that lists what was read.
  bool is_quiet; // Of what nvcc says, only its first error is told, as part of the problem.
} Build;

// NULL if there is no toolkit.
const char *find_nvcc(Arena *arena);
// Whether it is compiled as plain C++.
bool is_host_unit(const Build *build, size_t index);
// Each returns NULL, or what went wrong after showing what nvcc said.
const char *build_executable(Arena *arena, const Build *build, const char **path);
const char *build_ptx(Arena *arena, const Build *build, size_t index, const char **ptx);

#endif
