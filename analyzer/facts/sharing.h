// Who else touches what a lock guards. Built on the sampled threads.
#ifndef CUDALINT_FACTS_SHARING_H
#define CUDALINT_FACTS_SHARING_H

#include "analyzer/facts/facts.h"

// A non-atomic access under a lock, to memory that another thread writes or reads under one too.
typedef struct {
  Value *access;
  Scope scope; // That a fence needs, to reach the other threads.
  // Which threads run it on their leader's lock: none (SCOPE_THREAD), its warp's or its block's.
  Scope followers;
  bool needs_no_fence;
  Spans rivals; // The accesses that it conflicts with.
} GuardedAccess;
typedef VEC(GuardedAccess) GuardedAccesses;

// Records what the subject writes under its locks, for kernels that only read it under theirs.
void note_locked_writes(Arena *arena, const Subject *subject, Map *locked_writes);
// The holder's own accesses, and those that its block makes between a barrier and the release.
Values accesses_under(Subject *subject, const Lock *lock);
GuardedAccesses find_guarded_accesses(Subject *subject, const Lock *lock);

#endif
