// Which files a path stands for.
#ifndef CUDALINT_PROJECT_PATHS_H
#define CUDALINT_PROJECT_PATHS_H

#include "common/base/arena.h"

// The files under a folder, in order: as git sees them, or outside a repository all but the hidden.
Strings files_under(Arena *arena, const char *folder);
bool has_cuda_suffix(const char *path);
// Plain C++ files and headers count only if they show a sign of CUDA.
bool is_cuda_source(const char *path);
size_t common_length(const char *a, const char *b);

#endif
