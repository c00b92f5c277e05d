// Runs tasks in processes of their own, so that a crash costs one task alone.
#ifndef CUDALINT_BASE_PARALLEL_H
#define CUDALINT_BASE_PARALLEL_H

#include "common/base/arena.h"

typedef const char *ParallelTask(void *data, size_t index);

// Returns each task's text, or NULL for one that gave none. At most `limit` run at a time.
Strings run_in_parallel(Arena *arena, unsigned limit, size_t count, ParallelTask *task, void *data);

#endif
