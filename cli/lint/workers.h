// Lints each file in a process of its own, so that a crash costs that file alone.
#ifndef CUDALINT_LINT_WORKERS_H
#define CUDALINT_LINT_WORKERS_H

#include "analyzer/source.h"
#include "cli/project/config.h"

typedef struct {
  const char *path;
  const Config *config;
  const char *shortfall; // Why its flags may not be the build's, or NULL.
  Strings build_flags;   // See FileResult.flags.
  Strings headers;       // The user's, which it includes.
  LintRequest request;
  bool is_context; // It was not asked for, but shows how some file that was is used.
  bool is_done;
  FileSummary summary;
} Job;
typedef VEC(Job) Jobs;

typedef struct {
  Arena *arena;
  Cache *cache;   // May be NULL.
  unsigned limit; // Of workers at a time.
  size_t worked, cached;
  double parse_seconds, analysis_seconds;
  long largest_worker_kib;
} Pool;

// Does the jobs that are not done.
void run_jobs(Pool *pool, Jobs jobs);
// Changes with all that the job has read; NULL if the cache has no record of that.
const char *stamp_of_job(const Pool *pool, const Job *job);

#endif
