// --fix and --diff.
#ifndef CUDALINT_FIXES_H
#define CUDALINT_FIXES_H

#include "cli/project/project.h"

// Makes the safe edits in memory, and lints again until none is left. Returns the last report.
Report fix_in_memory(Project *project, Report report);
// Both take the sources that were changed, and return NULL or what is wrong.
const char *write_fixes(const Project *project);
const char *print_fixes(const Project *project);

#endif
