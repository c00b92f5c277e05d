// What the user asks of a verification.
#ifndef CUDALINT_VERIFIER_OPTIONS_H
#define CUDALINT_VERIFIER_OPTIONS_H

#include "common/base/arena.h"

#include <stdbool.h>

typedef enum { BACKEND_AUTO, BACKEND_GPU, BACKEND_SIM } Backend;

typedef struct {
  Backend backend;
  double timeout;              // Seconds; 0 if not given.
  unsigned seed;               // 0 if not given.
  unsigned shard, shard_count; // Of the tests that the command runs; 0 if it takes no such part.
  unsigned jobs;               // Lint takes as many.
  bool watch_all;
  bool seeks_races, seeks_hangs; // Beyond what was flagged.
  const char *program_arguments, *run_command, *build_folder;
  Strings launches, nvcc_flags;
} VerifyOptions;

#endif
