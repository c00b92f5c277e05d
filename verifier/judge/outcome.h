// Whether the runs did all that they were needed for.
#ifndef CUDALINT_JUDGE_OUTCOME_H
#define CUDALINT_JUDGE_OUTCOME_H

#include "verifier/judge/observation.h"

// Keeps the gravest.
void note_shortfall(Run *run, RunStatus status, const char *reason);
void note_ending(Arena *arena, Run *run, const Observation *observation);

#endif
