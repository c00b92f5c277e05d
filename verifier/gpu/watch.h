#ifndef CUDALINT_WATCH_H
#define CUDALINT_WATCH_H

#include "verifier/observation.h"

// Runs the program on the GPU, under the injected library, and ends all its processes.
// Returns NULL, or why it could not be run.
const char *watch_on_gpu(Arena *arena, const RunRequest *request, unsigned capability,
                         Observation *observation);

#endif
