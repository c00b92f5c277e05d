// Counts arrivals at barriers and warp collectives, for both back ends. Each thread logs its
// arrival just before it waits, so a phase is over once one of its threads arrives again.
#ifndef CUDALINT_JUDGE_ARRIVALS_H
#define CUDALINT_JUDGE_ARRIVALS_H

#include "verifier/judge/observation.h"

typedef struct GridArrivals GridArrivals;

// All zeroes, but for the arena, is the state at the start.
typedef struct {
  Arena *arena;
  VEC(GridArrivals *) grids; // Those that run.
  SeenAbsences absences;     // One for each probe and kind.
} Arrivals;

// The address of a warp's event: the mask, and for a shuffle the low bits of its `b` and its `c`.
enum { ARRIVAL_LANE_SHIFT = 32, ARRIVAL_CLAMP_SHIFT = 37 };

void note_arrival(Arrivals *arrivals, const SeenLaunch *launch, const Probe *probe,
                  const Event *event);
// Only in a grid that `has_ended` is a thread known to have missed its last barrier.
void close_arrivals(Arrivals *arrivals, uint32_t grid, bool has_ended);

// The lane that shfl reads, after the PTX ISA. `is_valid` is false where it keeps its own value.
unsigned shuffle_source(PtxCollective mode, unsigned lane, uint32_t b, uint32_t c, bool *is_valid);

#endif
