// A baseline lists the findings that a project has chosen to live with. An entry names the code of
// a finding's line and not its number, so that it survives edits round it.
#ifndef CUDALINT_PROJECT_BASELINE_H
#define CUDALINT_PROJECT_BASELINE_H

#include "common/report/sources.h"

enum { BASELINE_VERSION = 1 };

typedef struct {
  const char *rule, *file, *code; // The file starts at the baseline's folder.
  Strings kernels;
  const char *severity; // NULL for any.
  Strings related;      // The code of its notes' lines.
} BaselineEntry;

typedef struct {
  const char *folder;
  VEC(BaselineEntry) entries;
} Baseline;

// Returns NULL, or what is wrong.
const char *read_baseline(Arena *arena, const char *path, Baseline *baseline);
// The path as an entry of a baseline in `folder` gives it.
const char *baseline_path(Sources *sources, const char *folder, const char *path);
BaselineEntry entry_of_finding(Sources *sources, const char *folder, const Finding *finding);
// What entries on like lines share.
const char *line_key(Arena *arena, const BaselineEntry *entry);
void drop_known_findings(Sources *sources, const Baseline *baseline, Report *report);

#endif
