#ifndef CUDALINT_VERIFIER_VERIFY_H
#define CUDALINT_VERIFIER_VERIFY_H

#include "common/report/findings.h"
#include "verifier/options.h"

// Gives each finding a verdict, fills in `run`, and under --all adds findings. `folder` is for
// temporary files. Returns false, having said why, if some of the job could not be done.
bool verify_report(Arena *arena, const VerifyOptions *options, const char *folder, Report *report);

#endif
