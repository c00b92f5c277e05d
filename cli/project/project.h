// One run over a user's files: which they are, how each is compiled, and what is found in them.
#ifndef CUDALINT_PROJECT_H
#define CUDALINT_PROJECT_H

#include "cli/lint/workers.h"
#include "cli/project/baseline.h"

typedef VEC(unsigned) Counts;

typedef struct {
  const Options *options;
  Sources *sources;
  unsigned capability; // Of the GPU that is to run the code; 0 for none.
  bool is_verified;
  Map configs;
  Strings roots; // The folders in which a fix may edit.
  Cache *cache;  // May be NULL.
  VEC(Baseline) baselines;
  Jobs jobs;
  bool is_whole; // It was given as folders or as a build, so no user of a header is missing.
  Counts compile_errors; // For each job, when it was last linted.
} Project;

// Fills the rest from the first four. Returns NULL, or what is wrong.
const char *open_project(Project *project);
// Lints the sources as they now stand.
Report lint_project(Project *project);

#endif
