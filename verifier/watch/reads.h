// What of a load the source asked for. nvcc widens a load to bytes that nobody uses, and makes one
// ahead of the test that guards it. The program has no race on what was added.
#ifndef CUDALINT_WATCH_READS_H
#define CUDALINT_WATCH_READS_H

#include "verifier/watch/operations.h"
#include "verifier/watch/plan.h"

typedef struct {
  uint32_t unused_bytes; // A bit for each.
  bool is_in_doubt;      // Its value counts only under conditions that we do not follow.
  // If not NULL, the value counts only if this holds at the statement `gate`. Nothing between the
  // load and there synchronises, or changes its address.
  PtxOperand *condition;
  size_t gate;
} ReadUse;

// By the index of a register's symbol: the statements that read it.
Indices *find_readers(Arena *arena, const PtxFunction *function);
ReadUse use_of_read(Arena *arena, const WatchPlan *plan, const Flow *flow, const RegisterUse *use,
                    const Indices *readers, size_t load);

#endif
