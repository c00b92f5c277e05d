// A hand-off: data is written, then a flag or a counter is set, and whoever sees that reads the
// data.
#ifndef CUDALINT_FACTS_HANDOFFS_H
#define CUDALINT_FACTS_HANDOFFS_H

#include "analyzer/facts/facts.h"

typedef enum {
  HANDOFF_COMES_EARLY, // The signal is set before its data is written.
  HANDOFF_LACKS_FENCE,
  HANDOFF_HAS_NARROW_FENCE,
  HANDOFF_LACKS_BARRIER, // One thread signals for others that it has not waited for.
  HANDOFF_LACKS_READER_FENCE,
} HandoffFault;

typedef struct {
  HandoffFault fault;
  Value *data, *signal;
  const Value *since;       // If set, only data that is written after it counts.
  Value *observer, *reader; // NULL if they are in another function,
  const Span *waiter;       // which waits here.
  Scope scope;              // That a fence needs.
  const Value *narrow_fence;
} Handoff;
typedef VEC(Handoff) Handoffs;

// Those with a fault, one for each signal.
Handoffs find_faulty_handoffs(Subject *subject);
// Whether a signal follows one access, with the fences and barriers that it needs, and is awaited
// before the other.
bool has_sound_handoff(Subject *subject, Value *earlier, const Value *later, Scope distance);
void note_waiter(const Subject *subject, Waiters *waiters);
// False if the write stores a constant that keeps the wait on `read` going.
bool can_end_wait(const Subject *subject, const Value *signal, const Value *read);
// Whether the atomic counts arrivals: its result is compared for equality, and indexes nothing.
bool counts_arrivals(const Subject *subject, const Value *atomic);

// Whether the write lets the acquire through from a path that never held the lock, as a flag does.
bool gives_lock_to(const Subject *subject, const Value *write, const Value *acquire);
// Whether the word that `read` polls is set where the result of `arrival` decides.
bool is_set_by_last(const Subject *subject, const Value *arrival, const Value *read);

#endif
