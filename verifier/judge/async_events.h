// Turns one thread's asynchronous instruction into events, for both back ends.
#ifndef CUDALINT_JUDGE_ASYNC_EVENTS_H
#define CUDALINT_JUDGE_ASYNC_EVENTS_H

#include "verifier/judge/recorder.h"

// The values of the instruction's operands, with addresses as an Event has them. An address of 0 is
// not logged. For a tensor copy whose box is known, PTX_BYTES is its size.
typedef struct {
  uint64_t of[PTX_PARTS];
} AsyncValues;

// `origin` names the thread, and the instruction's first probe. Of a product, one lane speaks for
// its warp. A test of an mbarrier is recorded only if it succeeds.
void record_async(Recorder *recorder, Event origin, const AsyncValues *values);

#endif
