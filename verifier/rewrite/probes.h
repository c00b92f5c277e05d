#ifndef CUDALINT_PROBES_H
#define CUDALINT_PROBES_H

#include "verifier/protocol.h"
#include "verifier/rewrite/edits.h"
#include "verifier/rewrite/plan.h"

typedef struct {
  uint64_t signals; // The address of the board's Signals in the program.
  unsigned module;  // Its number there, from 1.
  Schedule schedule;
} Placement;

// The module's text with probes. Each of the plan's waits must have been given its slot.
const char *add_probes(Arena *arena, const Plan *plan, Placement placement);

// These two serve the probes for races too. The kernel may use `least` registers, or as many as
// built.
void cap_registers(PtxEdits *edits, const Plan *plan, const PlannedKernel *kernel, unsigned least);
void declare_module_number(PtxEdits *edits, const Plan *plan, unsigned number);

// Which fields of a WaitSample the probe of this loop fills in.
typedef struct {
  const PtxOperand *address; // NULL for shared memory.
  const PtxSymbol *seen;
  bool rereads;
} Sampled;

Sampled sampled_in(const Flow *flow, const Loop *loop);
// Whether the loop's read keeps giving a value that memory no longer holds.
bool is_stale(const PlannedLoop *loop, const WaitSample *sample);

#endif
