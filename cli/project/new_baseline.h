// --write-baseline.
#ifndef CUDALINT_PROJECT_NEW_BASELINE_H
#define CUDALINT_PROJECT_NEW_BASELINE_H

#include "cli/project/project.h"

// An older baseline keeps all that this run could not have found. Returns NULL, or what is wrong.
const char *write_baseline(Project *project, const Report *report);

#endif
