// Decides which instructions of a module are logged for the race detector, and as what.
#ifndef CUDALINT_WATCH_WATCHLIST_H
#define CUDALINT_WATCH_WATCHLIST_H

#include "common/order/detector.h"
#include "verifier/watch/matrices.h"
#include "verifier/watch/plan.h"

// One operation of the detector, and where it comes from.
typedef struct {
  Operation operation;
  const WatchPlan *plan;
  size_t function;
  const PtxStatement *statement;
  const PtxSymbol *variable; // What its address is computed from; may be NULL.
  unsigned parameter;        // Or that parameter of its kernel, counted from 1.
  WatchedFindings findings;  // Those that name its line.
  bool is_addressed_by_data;
  bool is_data;       // To one of them.
  bool logs_arrivals; // It is no operation, but tells who comes to a barrier or a collective.
  // It is watched in the place of a flagged line that left no instruction of its own.
  bool is_stand_in;
  bool is_poll;
  bool is_favoured; // See favour.h.
  // The result of an atomic whose update, the probe before it, passes nothing on. On a GPU the two
  // share a record.
  bool takes_lock;
  bool is_flagged_poll;   // Of a finding about a wait, which says all there is to say.
  bool has_narrow_scopes; // Its module has.
  // A strong read in a kernel with no fences is sampled like data. It could still take what another
  // kernel releases, so with sampling a race that starts in such a kernel is in doubt.
  bool is_sampled_signal, may_be_released;
  bool may_be_speculated; // See ReadUse.
  bool has_sequel;        // The next probe is of the same asynchronous instruction.
  ProductShape shape;
  unsigned long events;
} Probe;

static inline bool is_data(const Probe *probe) {
  return probe->is_data || probe->is_stand_in;
}

// All arrays of dynamic shared memory are one, and nvcc may name any.
static inline bool is_of_open_array(const Probe *probe) {
  return probe->variable && !probe->variable->length;
}

// By the number that the log gives them.
typedef VEC(Probe *) Probes;

typedef enum {
  LOG_NOTHING,
  LOG_SAMPLE, // If its address is in the sample.
  LOG_ALWAYS,
  LOG_OPERANDS, // For record_async().
  LOG_MATRIX,   // A sample between two barriers of the warp, whose lanes make it together.
  COUNT_BLOCK_BARRIER,
  COUNT_WARP_BARRIER,
  LOG_PENDING, // Only the read that the thread has put off logging.
} Treatment;

// An earlier load that is logged here, where its guard is known. See ReadUse.
typedef struct {
  PtxInstruction load;
  uint32_t probe;
} GatedRead;
typedef VEC(GatedRead) GatedReads;

typedef struct {
  Treatment treatment;
  uint32_t before, after, roll; // The numbers of its probes; 0 for none.
  GatedReads *gated;            // May be NULL.
} Watching;

typedef struct {
  const WatchPlan *plan;
  const Probes *probes;
  Watching **statements; // For each function that has probes, and each of its statements.
  bool has_narrow_scopes;
} Watchlist;

// Adds to `probes`, and sets `has_probes` throughout the plan.
Watchlist choose_probes(Arena *arena, WatchPlan *plan, bool watch_all, Probes *probes);

#endif
