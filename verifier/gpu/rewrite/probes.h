#ifndef CUDALINT_REWRITE_PROBES_H
#define CUDALINT_REWRITE_PROBES_H

#include "verifier/gpu/rewrite/edits.h"
#include "verifier/watch/samples.h"

typedef struct {
  uint64_t signals; // The address of the board's Signals in the program.
  unsigned module;  // Its number there, from 1.
  Schedule schedule;
} Placement;

// The module's text with probes. Each of the plan's waits must have been given its slot.
const char *add_probes(Arena *arena, const WatchPlan *plan, Placement placement);

// These two serve the probes for races too. The kernel may use `least` registers, or as many as
// built.
void cap_registers(PtxEdits *edits, const WatchPlan *plan, const PlannedKernel *kernel,
                   unsigned least);
void declare_module_number(PtxEdits *edits, const WatchPlan *plan, unsigned number);

#endif
