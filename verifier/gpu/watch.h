#ifndef CUDALINT_GPU_WATCH_H
#define CUDALINT_GPU_WATCH_H

#include "verifier/judge/observation.h"

// Runs the program on the GPU, under the injected library, and ends all its processes.
// Returns NULL, or why it could not be run.
const char *watch_on_gpu(Arena *arena, const RunRequest *request, unsigned capability,
                         Observation *observation);

#endif
