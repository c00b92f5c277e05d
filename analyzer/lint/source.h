// Lints one source file, in this process.
#ifndef CUDALINT_SOURCE_H
#define CUDALINT_SOURCE_H

#include "analyzer/lint/summary.h"
#include "common/nvcc_flags.h"

typedef struct {
  const char *path;
  const SourceFlags *flags;
  const char *toolkit; // NULL to use the bundled declarations.
  bool prints_ir;
  Launches foreign_launches; // That other files make of its kernels.
} LintRequest;

FileSummary lint_source(Arena *arena, const LintRequest *request);

#endif
