#ifndef CUDALINT_WATCH_GUARD_H
#define CUDALINT_WATCH_GUARD_H

#include "common/base/arena.h"

// Returns, in a new process, the path of an empty folder. However that process ends, all that it
// started is killed, the folder is removed, and the calling process then ends in the same way.
const char *continue_under_guard(Arena *arena);

// Kills and reaps all that this process has started. It must be a child subreaper.
void end_descendants(void);

#endif
