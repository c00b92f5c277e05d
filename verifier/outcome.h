// Whether the runs did all that they were needed for.
#ifndef CUDALINT_OUTCOME_H
#define CUDALINT_OUTCOME_H

#include "verifier/observation.h"

// Keeps the gravest.
void note_shortfall(Run *run, RunStatus status, const char *reason);
void note_ending(Arena *arena, Run *run, const Observation *observation);

#endif
