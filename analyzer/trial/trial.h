// A trial runs a kernel's IR for a few whole blocks, with guesses for its arguments and its data,
// and shows its accesses to the judge in common/order. A fault counts only if it shows under two
// unrelated sets of guesses.
#ifndef CUDALINT_TRIAL_H
#define CUDALINT_TRIAL_H

#include "analyzer/facts/shapes.h"
#include "common/order/causes.h"

typedef struct {
  unsigned block, thread; // Ranks.
} Witness;

// Where a barrier belongs: before an instruction of a block, or after its last.
typedef struct {
  const Block *block;
  size_t position;
  Place place; // Of the statement that it goes before.
  Scope scope;
  bool precedes_loop;
  bool is_run_by_all; // All threads come here equally often, from every caller.
} MissingBarrier;

// Two accesses to one location, one of them a write, that nothing orders. The first ran first.
typedef struct {
  Value *accesses[2];
  Witness threads[2];
  Scope distance;           // The narrowest group that holds both threads.
  bool has_barrier_between; // Of each block by itself.
  bool is_locked[2];        // If both are, the locks differ.
  bool is_scattered[2];     // Its address depends on data.
  bool is_conditional[2];   // Data decides whether it runs.
  bool is_in_one_pass;      // No branch or loop's end came between the two.
  bool is_certain;          // It rests on no guess and no data.
  bool rests_on_sizes;      // Some address does.
  bool needs_repeats;       // It needs data that repeats, and the source gives no sign of that.
  const char *scenario;
  const MissingBarrier *barrier; // That would order the two; NULL if none would.
  // If it has a rule of its own, the two may be uses of an mbarrier, or named barriers.
  RaceCause cause;
  const Value *commit, *wait; // The latest of each; may be NULL.
  uint32_t counts[2];
} Conflict;

static inline bool has_own_rule(const Conflict *conflict) {
  return cause_words[conflict->cause].rule;
}

typedef enum {
  ABSENT_AFTER_RETURN,  // From a barrier: they left by a return statement.
  ABSENT_ON_OTHER_PATH, // From a barrier or a collective: they went round it, and went on.
  ABSENT_AT_OTHER_BARRIER,
  ABSENT_BLOCK,  // From a sync of the grid.
  ABSENT_CALLER, // From its own mask.
  ABSENT_SOURCE, // The lane that a shuffle reads takes no part.
} AbsenceKind;

typedef struct {
  Value *sync; // The barrier or collective.
  AbsenceKind kind;
  const Block *branch; // Where the two threads parted; may be NULL.
  Witness present, absent;
  bool rests_on_sizes; // It needs an argument that is no multiple of the group's size.
  bool is_settled;     // Within a run: it is one to report.
  bool is_certain;     // It rests on no guess and no data.
  const char *scenario;
} Absence;

struct Trial {
  VEC(Conflict) conflicts; // The widest for each pair of accesses.
  VEC(Absence) absences;
  VEC(Conflict) handed_over; // A wait and a signal may stand between the two.
  Coverage coverage;
  BlockShape block; // That fitted; all zeroes if none was tried, or none did.
  bool suits_several_warps;
};

// Computed at the first call. Empty for a function that is no kernel.
const Trial *trial_of(Subject *subject);

#endif
