// A baseline lists the findings that a project has chosen to live with. An entry names the code of
// a finding's line and not its number, so that it survives edits round it.
#ifndef CUDALINT_BASELINE_H
#define CUDALINT_BASELINE_H

#include "common/sources.h"

typedef struct {
  const char *rule, *file, *code; // The file starts at the baseline's folder.
  Strings kernels;
} BaselineEntry;

typedef struct {
  const char *folder;
  VEC(BaselineEntry) entries;
} Baseline;

// Both return NULL, or what is wrong.
const char *read_baseline(Arena *arena, const char *path, Baseline *baseline);
// An older baseline at the path keeps its entries for the files that were not linted.
const char *write_baseline(Sources *sources, const char *path, const Report *report);
void drop_known_findings(Sources *sources, const Baseline *baseline, Report *report);

#endif
