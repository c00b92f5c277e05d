// Lints one source file, in this process.
#ifndef CUDALINT_SOURCE_H
#define CUDALINT_SOURCE_H

#include "analyzer/frontend/frontend.h"
#include "analyzer/lint/summary.h"

typedef struct {
  Compilation compilation;
  Strings primitives; // The user's own, as rows of a model file.
  bool prints_ir;
  Launches foreign_launches; // That other files make of its kernels.
} LintRequest;

// Adds what it reads to `inputs`. If that is NULL, it uses no cache.
typedef FileSummary LintFunction(Arena *arena, const LintRequest *request, Inputs *inputs);
__attribute__((visibility("default"))) LintFunction lint_source;

#endif
