#ifndef CUDALINT_REWRITE_LOCKSTEP_H
#define CUDALINT_REWRITE_LOCKSTEP_H

#include "common/ptx/ptx.h"
#include "verifier/gpu/rewrite/edits.h"

// Retargets the module to sm_60, for which the driver schedules the lanes of a warp in lock step.
void retarget_for_lockstep(PtxEdits *edits, const PtxModule *module);

#endif
