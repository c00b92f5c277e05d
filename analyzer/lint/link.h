// Joins the summaries of a run's files.
#ifndef CUDALINT_LINK_H
#define CUDALINT_LINK_H

#include "analyzer/lint/workers.h"

// Reopens each job whose kernels other files launch, with those launches.
void hand_over_launches(Arena *arena, Jobs jobs);
// The findings that stand, one for each bug, in order.
Report link_report(Arena *arena, Jobs jobs, const Options *options);

#endif
