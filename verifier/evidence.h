// Puts what was observed into words.
#ifndef CUDALINT_EVIDENCE_H
#define CUDALINT_EVIDENCE_H

#include "verifier/observation.h"

// "push<<<2, (8, 8, 1)>>>"
const char *describe_launch(Arena *arena, const Launch *launch);
// "cudaErrorLaunchFailure (719)"
const char *describe_status(Arena *arena, int status);
// "queue.cu:14"
const char *describe_place(Arena *arena, const PlannedLoop *loop);
// Which threads wait in which loop, and what they read.
const char *describe_waiters(Arena *arena, const Waiters *waiters);
// All the loops of a hang, with `first` first.
const char *describe_hang(Arena *arena, const Observation *observation, const Waiters *first);
// Why the run did not come to its own end; NULL if it did.
const char *describe_interruption(Arena *arena, const Observation *observation);
// What the compiler did to a loop that should wait; NULL if the loop still reads in each turn.
const char *describe_compiled_loop(const Waiting *loop);

#endif
