// Finds a block whose warps all wait at barriers or have ended, from what they have posted.
#ifndef CUDALINT_GPU_DEADLOCK_H
#define CUDALINT_GPU_DEADLOCK_H

#include "verifier/gpu/client.h"

// All zeroes is the state at the start.
typedef struct {
  WarpPost posts[POSTING_BLOCKS][POSTS_OF_A_BLOCK];
  unsigned still_ticks[POSTING_BLOCKS];
} DeadlockTracker;

// Call once a tick. If there is a deadlock, it tells the observation who waits where.
bool track_deadlocks(DeadlockTracker *tracker, const Client *client, Observation *observation);

#endif
