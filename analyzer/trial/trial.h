// A trial runs a kernel's IR for a few whole blocks, with guesses for its arguments and its data,
// and shows its accesses to the judge in common/order. A fault counts only if it shows under two
// unrelated sets of guesses.
#ifndef CUDALINT_TRIAL_H
#define CUDALINT_TRIAL_H

#include "analyzer/facts/facts.h"

typedef struct {
  unsigned block, thread; // Ranks.
} Witness;

// Two accesses to one location, one of them a write, that nothing orders.
typedef struct {
  Value *accesses[2];
  Witness threads[2];
  Scope distance;           // The narrowest group that holds both threads.
  bool has_barrier_between; // Of each block by itself.
  bool is_locked[2];        // If both are, the locks differ.
  bool is_scattered[2];     // Its address depends on data.
  bool is_conditional[2];   // Data decides whether it runs.
} Conflict;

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
} Absence;

struct Trial {
  VEC(Conflict) conflicts; // The widest for each pair of accesses.
  VEC(Absence) absences;
  VEC(Conflict) handed_over; // A wait and a signal may stand between the two.
  Coverage coverage;
};

// Computed at the first call. Empty for a function that is no kernel.
const Trial *trial_of(Subject *subject);

#endif
