#ifndef CUDALINT_NVCC_GPU_H
#define CUDALINT_NVCC_GPU_H

#include "common/base/arena.h"

// Sets `capability` to the lowest among the GPUs, such as 90. Returns NULL, or why there is no GPU.
const char *find_gpu(Arena *arena, unsigned *capability);

#endif
