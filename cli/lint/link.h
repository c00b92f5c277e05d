// Joins the summaries of a run's files.
#ifndef CUDALINT_LINT_LINK_H
#define CUDALINT_LINT_LINK_H

#include "cli/lint/workers.h"

// Reopens each job whose kernels other files launch, with those launches.
void hand_over_launches(Arena *arena, Jobs jobs);
// The findings that stand, one for each bug, in order. A suppression in a header may serve a file
// that the run lacks, so it counts as unused only with `judges_headers`.
Report link_report(Sources *sources, Jobs jobs, const Options *options, bool judges_headers);

#endif
