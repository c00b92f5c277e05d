// Lints each file in a process of its own, so that a crash costs that file alone.
#ifndef CUDALINT_WORKERS_H
#define CUDALINT_WORKERS_H

#include "analyzer/lint/source.h"

typedef struct {
  LintRequest request;
  bool is_done;
  FileSummary summary;
} Job;
typedef VEC(Job) Jobs;

// Does the jobs that are not done, at most `limit` at a time.
void run_jobs(Arena *arena, Jobs jobs, unsigned limit);

#endif
