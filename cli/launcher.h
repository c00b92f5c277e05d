// Verification on another machine, by way of a cluster's scheduler.
#ifndef CUDALINT_CLI_LAUNCHER_H
#define CUDALINT_CLI_LAUNCHER_H

#include "cli/options.h"
#include "common/report/findings.h"

// Runs this program again behind the launcher, with the same `words`, and takes its report. False
// if the job could not be done.
bool verify_through_launcher(Arena *arena, const Options *options, int count, char **words,
                             Report *report);

#endif
