// The macros by which nvcc tells a file how it is being compiled.
#ifndef CUDALINT_NVCC_MACROS_H
#define CUDALINT_NVCC_MACROS_H

#include "common/nvcc/flags.h"

// As -D flags, for the pass that compiles for `target`, or for the host if that is none. `usual`
// stands in where the flags state no target.
Strings nvcc_macros(Arena *arena, const SourceFlags *flags, Target usual, Target target);

#endif
