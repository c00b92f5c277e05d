#ifndef CUDALINT_LINT_PATHS_H
#define CUDALINT_LINT_PATHS_H

#include "common/arena.h"

// The files that the command line's paths stand for, each once. Returns NULL, or what is wrong.
const char *find_sources(Arena *arena, Strings paths, Strings *sources);

#endif
