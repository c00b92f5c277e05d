// Lints one source file, in this process.
#ifndef CUDALINT_ANALYZER_SOURCE_H
#define CUDALINT_ANALYZER_SOURCE_H

#include "analyzer/parse/parse.h"
#include "analyzer/proposals.h"
#include "analyzer/summary.h"

typedef struct {
  Compilation compilation;
  Strings primitives; // The user's own, as rows of a model file.
  double time_limit;  // Seconds, after which no further function is analysed; 0 for none.
  bool prints_ir;
  bool parses_sides_at_once;      // A processor is spare, and the host side will likely be needed.
  Launches foreign_launches;      // That other files make of its kernels.
  ForeignKernels foreign_kernels; // Those of other files that its summary wants.
} LintRequest;

// Adds what it reads to `inputs`. If that is NULL, it uses no cache.
FileSummary analyse_source(Arena *arena, const LintRequest *request, Inputs *inputs,
                           Reviewer *review);

// The same with all rules. rules/ defines it.
typedef FileSummary LintFunction(Arena *arena, const LintRequest *request, Inputs *inputs);
__attribute__((visibility("default"))) LintFunction lint_source;

#endif
