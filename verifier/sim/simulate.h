#ifndef CUDALINT_SIM_SIMULATE_H
#define CUDALINT_SIM_SIMULATE_H

#include "verifier/sim/machine/machine.h"

// Stands in for libcudart.
#define SIM_LIBRARY "libcudalint-runtime.so"

// Gives the PTX to run in the place of a module's own.
typedef const char *ModuleFilter(Machine *machine, const char *ptx);

// Lets programs find it in the folder, as the driver too. Returns NULL, or what went wrong.
const char *offer_stand_in(Arena *arena, const char *folder);
// Runs a program on SIM_LIBRARY, and ends all its processes. `filter` may be
// NULL. Returns NULL, or why it could not be run.
const char *simulate(Arena *arena, const RunRequest *request, ModuleFilter *filter,
                     Observation *observation);

#endif
