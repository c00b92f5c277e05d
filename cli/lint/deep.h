// Hands the files to the deep tier, which lives in cudalint-verify.
#ifndef CUDALINT_LINT_DEEP_H
#define CUDALINT_LINT_DEEP_H

#include "cli/lint/workers.h"
#include "cli/options.h"

// Adds to the jobs' summaries. Ends the program if the tier cannot be run at all.
void deepen_jobs(const Pool *pool, const Options *options, Jobs jobs);

#endif
