// Chooses the functions of a parsed file to expand, and runs the rules on them.
#ifndef CUDALINT_ANALYZER_PASSES_H
#define CUDALINT_ANALYZER_PASSES_H

#include "analyzer/parse/parse.h"
#include "analyzer/source.h"

// What the parses of one file share.
typedef struct {
  Arena *arena;
  const LintRequest *request;
  Inputs *inputs;
  Reviewer *review;
  double began;
  FileSummary summary;
  Launches launches;
  Map defined_kernels; // By link name: the index of its entry in the summary.
} Linter;

// Checks the roots on `sides`. `target` is the lowest architecture that runs this parse's device
// code, or 0. Launches are gathered first, so the host side must come no later than the device's.
void check_unit(Linter *linter, Unit *unit, unsigned sides, unsigned target);
// Once it is, the file is partial, and is not cached.
bool is_out_of_time(Linter *linter);
// Only the first loss is kept.
void record_loss(Linter *linter, const char *reason);

#endif
