// What a waiting thread reports of its loop.
#ifndef CUDALINT_WATCH_SAMPLES_H
#define CUDALINT_WATCH_SAMPLES_H

#include "verifier/watch/plan.h"
#include "verifier/watch/protocol.h"

// Which fields of a WaitSample the probe of this loop fills in.
typedef struct {
  const PtxOperand *address; // NULL for shared memory.
  const PtxSymbol *seen;
  bool rereads;
} Sampled;

Sampled sampled_in(const Flow *flow, const FlowLoop *loop);
// Whether the loop's read keeps giving a value that memory no longer holds.
bool is_stale(const PlannedLoop *loop, const WaitSample *sample);

#endif
