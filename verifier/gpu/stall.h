// Follows one process's board over time, and asks waiting threads for their state.
#ifndef CUDALINT_GPU_STALL_H
#define CUDALINT_GPU_STALL_H

#include "verifier/gpu/client.h"
#include "verifier/gpu/host.h"

enum { TICK_MILLISECONDS = 20 };

typedef struct {
  uint32_t pulse, activity;
  unsigned beats;  // Ticks in which it had waiters, since it last had none for a while.
  unsigned silent; // Ticks since the last of those.
} SlotHistory;

// All zeroes is the state at the start.
typedef struct {
  SlotHistory slots[MAX_WAITS];
  unsigned quiet_beats; // Ticks with waiters, since any thread made progress.
  uint64_t streams_digest;
  unsigned still_ticks; // Since work began or ended.
  double still_since;
  double running_for; // Seconds for which the same work has been running.

  uint32_t survey;
  bool survey_is_open;
  Works survey_works; // What was running when it opened.
  unsigned survey_ticks, settled_ticks;
  uint64_t answers;
  bool host_was_free;

  Arena arena;       // Holds the next two, until the next survey.
  Stall stall;       // Empty if nothing is waiting.
  const char *doubt; // Why it is not a hang.
} StallTracker;

// Call once a tick. Returns true when `stall` is a hang.
bool track_stalls(StallTracker *tracker, const Client *client);
// The same, for the answers that have come so far. Answering refreshes a stale cache line, so the
// process may end before the next tick.
bool close_survey(StallTracker *tracker, const Client *client);

#endif
