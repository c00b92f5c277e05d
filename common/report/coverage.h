// How much of each kernel was examined.
#ifndef CUDALINT_REPORT_COVERAGE_H
#define CUDALINT_REPORT_COVERAGE_H

#include "common/report/findings.h"

typedef struct {
  const char *id;
  bool makes_file_partial;
  const char *advice;
} GapKindInfo;

extern const GapKindInfo gap_kinds[GAP_KINDS];
extern const char *const coverage_status_names[COVERAGE_UNCHECKED + 1];

// Keeps one gap of each kind for each line, and only the first few of a kind.
void add_gap(Arena *arena, Coverage *coverage, Gap gap);
// The status becomes the worse of the two.
void merge_coverage(Arena *arena, Coverage *into, const Coverage *other) __attribute__((nonnull));

// A kernel as written, over its instantiations in all files.
typedef struct {
  const char *name;
  Span at;
  Coverage coverage;
} WrittenKernel;

typedef struct {
  VEC(WrittenKernel) kernels;
  size_t counts[COVERAGE_UNCHECKED + 1];
} CoverageTally;

CoverageTally tally_coverage(Arena *arena, const Report *report);
// "'gemm' was checked only in part"
const char *describe_shortfall(Arena *arena, const WrittenKernel *kernel);

#endif
