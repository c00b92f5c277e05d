// What a back end saw in one run of a program. Verdicts are made from this alone.
#ifndef CUDALINT_OBSERVATION_H
#define CUDALINT_OBSERVATION_H

#include "verifier/protocol.h"
#include "verifier/rewrite/plan.h"

// CUDA_ERROR_ASSERT, _LAUNCH_FAILED and _COOPERATIVE_LAUNCH_TOO_LARGE in cuda.h.
enum { STATUS_ASSERT = 710, STATUS_LAUNCH_FAILURE = 719, STATUS_GRID_TOO_LARGE = 720 };

// The launches of one kernel in one shape.
typedef struct {
  const char *symbol, *api;
  KernelRecord record;
  const Plan *plan; // These two are NULL if its PTX was not read.
  const PlannedKernel *kernel;
  const char *obstacle; // Why it is not watched; NULL if it is.
  unsigned long count;
  int refusal, fault; // The driver's status for a launch that it turned down, or that failed.
  bool is_unfinished; // It was running when the run ended.
} Launch;

// The threads that make no progress in one loop.
typedef struct {
  const PlannedLoop *loop;
  const Launch *launch; // NULL if no running launch is known to hold the loop.
  unsigned long count;
  VEC(WaitSample) samples;
  bool reads_host_memory; // The CPU can write an address in `samples`.
} Waiters;

typedef VEC(Waiters) Stall;

typedef enum { ENDING_NOT_STARTED, ENDING_EXIT, ENDING_SIGNAL, ENDING_HANG, ENDING_TIMEOUT } Ending;

typedef struct {
  Schedule schedule;
  Ending ending;
  int status;            // The exit status, or the signal.
  double seconds;        // Of the whole run.
  double longest_launch; // The longest time for which the same work was running.
  const char *trouble;   // Why launches may have gone unseen; NULL if none can have.
  VEC(Launch) launches;
  bool *reached;     // For each finding, whether a thread came to its loop.
  Stall stall;       // For a hang, the loops in it; for a time-out, any that were waiting.
  const char *doubt; // For a time-out, why that stall was not taken for a hang.
} Observation;

// What a back end is asked to do.
typedef struct {
  Strings command;
  const Report *report;
  bool watch_all;
  Schedule schedule;
  double timeout;
  double patience; // If not 0, add no probes, and stop when a launch has run for this long.
} RunRequest;

#endif
