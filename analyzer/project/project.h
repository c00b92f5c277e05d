// One run over a user's files: which they are, how each is compiled, and what is found in them.
#ifndef CUDALINT_PROJECT_H
#define CUDALINT_PROJECT_H

#include "analyzer/lint/workers.h"
#include "analyzer/project/baseline.h"

typedef struct {
  const Options *options;
  Sources *sources;
  Cache *cache; // May be NULL.
  Baseline baseline;
  Jobs jobs;
  bool is_whole; // It was given as folders or as a build, so no user of a header is missing.
} Project;

// Fills the rest from `options` and `sources`. Returns NULL, or what is wrong.
const char *open_project(Project *project);
// Lints the sources as they now stand.
Report lint_project(const Project *project);

#endif
