// What a run says last, on stderr: how much it examined, and what it found.
#ifndef CUDALINT_CLI_CLOSING_H
#define CUDALINT_CLI_CLOSING_H

#include "cli/options.h"
#include "common/report/findings.h"

// Returns `status`, unless too few kernels were checked for --min-coverage.
int close_run(const Report *report, const Options *options, int status);

#endif
