// Copies, fills and the host leave no events, yet may set a flag that a kernel awaits, or read one
// that a kernel sets. The log does not say when, so each is taken to follow all launches that were
// made before it, once they have ended.
#ifndef CUDALINT_GPU_TRANSFERS_H
#define CUDALINT_GPU_TRANSFERS_H

#include "verifier/judge/recorder.h"

typedef struct {
  MemoryRange range;
  uint32_t first_serial, last_serial; // Of the latest launch, when it was first and last made.
} Transfer;
typedef VEC(Transfer) TransferList;

// All zeroes, but for the recorder, is the state at the start.
typedef struct {
  Recorder *recorder;
  TransferList writes, reads;
  uint32_t ended; // One more than the grid that stands for all launches that have ended.
} Transfers;

void note_transfer(Transfers *transfers, TransferRecord record, uint32_t last_serial);
// `point` is the grid that stands for the launch.
void order_after_reads(Transfers *transfers, uint32_t serial, uint32_t point);
void order_before_writes(Transfers *transfers, uint32_t serial, uint32_t point);
// All before this launch is known to precede it.
void forget_transfers(Transfers *transfers, uint32_t serial);

#endif
