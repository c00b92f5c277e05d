// Puts what was observed into words.
#ifndef CUDALINT_JUDGE_EVIDENCE_H
#define CUDALINT_JUDGE_EVIDENCE_H

#include "verifier/judge/observation.h"

// "push<<<2, (8, 8, 1)>>>"
const char *describe_launch(Arena *arena, const SeenLaunch *launch);
// "cudaErrorLaunchFailure (719)"
const char *describe_status(Arena *arena, int status);
// "queue.cu:14"
const char *describe_place(Arena *arena, const PlannedLoop *loop);
const char *describe_line(Arena *arena, Span place);
const char *describe_address(Arena *arena, uint64_t address, MemoryRecord allocation);
Span place_of_probe(const Probe *probe);
// "'ring' (at byte 2048)". `variable` may be NULL; a place in shared memory then tells it.
const char *describe_variable(Arena *arena, const SeenLaunch *launch, const PtxSymbol *variable,
                              uint64_t address);
// What the phase still lacks, after a colon; empty if that is not known.
const char *describe_phase(Arena *arena, const MbarrierState *state);
// A rank as its coordinates; only x where the other sizes are 1.
const char *describe_index(Arena *arena, uint32_t index, const uint32_t *sizes);
// "threads 16-31, 48"
const char *describe_thread_set(Arena *arena, const uint32_t warps[MOST_WARPS]);
// Who came to a barrier or collective, and who did not.
const char *describe_absence(Arena *arena, const SeenAbsence *absence);
// Which threads wait in which loop, and what they read.
const char *describe_waiters(Arena *arena, const StalledThreads *waiters);
// All the loops of a hang, with `first` first.
const char *describe_hang(Arena *arena, const Observation *observation,
                          const StalledThreads *first);
// Who waits, and for whom. No account if the lines are not known.
Account account_of_hang(Arena *arena, const Observation *observation, const StalledThreads *first);
// Why the run did not come to its own end; NULL if it did.
const char *describe_interruption(Arena *arena, const Observation *observation);
// What the compiler did to a loop that should wait; NULL if the loop still reads in each turn.
const char *describe_compiled_loop(const Waiting *loop);

#endif
