// What one source file contributes to a run. A worker makes it, and linking joins them.
#ifndef CUDALINT_ANALYZER_SUMMARY_H
#define CUDALINT_ANALYZER_SUMMARY_H

#include "analyzer/facts/facts.h"
#include "analyzer/host/hazards.h"
#include "common/report/json.h"

typedef struct {
  Finding finding;
  // The Definition.key of a root that was checked with no caller or launch to go by; else NULL.
  const char *lone_root;
} Candidate;
typedef VEC(Candidate) Candidates;

typedef struct {
  FileResult file;
  Candidates candidates;
  Launches open_launches;     // Of kernels that this file declares but does not define.
  Strings checked_kernels;    // The link names of those whose findings depend on their launches.
  Strings used_definitions;   // The Definition.key of what it calls or launches.
  ForeignKernels own_kernels; // As other files' host code may want them.
  Strings wanted_kernels;
  unsigned errors; // That the compiler gave, in host code too.
  double parse_seconds, analysis_seconds;
} FileSummary;

json_t *launch_to_json(const Launch *launch);
json_t *summary_to_json(const FileSummary *summary);
bool summary_from_json(Arena *arena, json_t *json, FileSummary *summary);

#endif
