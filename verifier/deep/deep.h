// The deep tier: compiles each file to PTX, and runs its kernels' scenarios in the simulator.
#ifndef CUDALINT_DEEP_DEEP_H
#define CUDALINT_DEEP_DEEP_H

#include "common/cache/store.h"
#include "common/report/findings.h"

// One build of one source.
typedef struct {
  Report report;     // Its one file, and what the instant tier found there.
  const char *stamp; // Changes with all that the instant tier read; NULL to use no cache.
} DeepUnit;
typedef VEC(DeepUnit) DeepUnits;

typedef struct {
  const char *folder; // For all that nvcc writes.
  Strings nvcc_flags; // Of our command line.
  unsigned jobs;
  Cache *cache; // May be NULL.
} DeepOptions;

// Adds verdicts to each unit's findings, new findings after them, and its kernels' coverage.
void examine_deeply(Arena *arena, const DeepOptions *options, DeepUnits units);

#endif
