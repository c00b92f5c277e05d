// What an asynchronous instruction is to the race detector.
#ifndef CUDALINT_WATCH_ASYNC_H
#define CUDALINT_WATCH_ASYNC_H

#include "verifier/watch/operations.h"
#include "verifier/watch/plan.h"

typedef struct {
  Operation operation;
  const PtxOperand *address; // NULL if no operand is its address.
} AsyncStep;

// A copy reads and then writes; an arrival may first expect bytes or track copies.
typedef struct {
  unsigned count;
  AsyncStep items[2];
} AsyncSteps;

AsyncSteps steps_of_async(const WatchPlan *plan, const PtxInstruction *instruction);
// Whether the source uses the load's value only after an arrival on an mbarrier.
bool is_in_flight_at_arrival(const PtxFunction *function, const Indices *readers, size_t load);
bool reaches_other_blocks(const PtxInstruction *instruction);

#endif
