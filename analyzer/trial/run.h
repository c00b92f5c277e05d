// What the parts of a trial share. All threads of a block run in step, each block of the graph once
// a turn, for the threads that have come to it.
#ifndef CUDALINT_TRIAL_RUN_H
#define CUDALINT_TRIAL_RUN_H

#include "analyzer/trial/trial.h"

enum { LARGEST_BLOCK = 1024, MOST_WARPS = LARGEST_BLOCK / WARP_SIZE };

// What a number rests on.
typedef enum {
  GUESSED = 1 << 0, // A size or a setting, which we took to be large.
  CHOSEN = 1 << 1,  // The outcome of a test of data, which we chose at random.
  DATA = 1 << 2,    // Data itself. The number means nothing, but equal data has equal salt.
  HIDDEN = 1 << 3,  // Something that we cannot model. Nothing that rests on it is reported.
} Taint;

typedef struct {
  int64_t number;
  uint32_t salt, taint;
} Cell;

// Rows that overlap only when a size is odd are no race: the size is round by contract.
typedef enum { GUESSES_ODD, GUESSES_ROUND, GUESSES_ODD_AGAIN } Guesses;

// One value, for each thread.
typedef struct {
  Cell *cells;
  bool is_uniform;     // The first cell serves all.
  unsigned entry;      // For a pure value: the Visit.entry that it was computed in,
  unsigned begin, end; // and for which threads.
} Column;

typedef struct {
  uint32_t warps[MOST_WARPS];
} ThreadSet;

typedef enum {
  ROLE_NEEDED = 1 << 0, // An address, a branch or a mask depends on it.
  ROLE_POINTER = 1 << 1,
  ROLE_WATCHED = 1 << 2,
  ROLE_SHARED = 1 << 3,
  ROLE_LOCKED = 1 << 4,
  ROLE_WAITS = 1 << 5,    // What follows it may have been handed over.
  ROLE_PROTOCOL = 1 << 6, // A poll, or an operation on a lock's word.
  ROLE_PEEK = 1 << 7,     // A read that a lock or an atomic checks again.
} ValueRole;

// What is known of the kernel before it runs. The arrays go by id.
typedef struct {
  Subject *subject;
  uint8_t *roles;
  const Lock **locks;   // That an access takes.
  const Value **limits; // For an argument: the index that it bounds.
  const Value **modes;  // For an argument: a constant that it is compared with.
  const Wait **waits;   // By block id: the wait whose loop starts there.
  Values
      bounded_by_data; // A choice sent them out of their array, so their test of data is a bound.
  bool watches_global, syncs_grid, has_barrier, nests_locks;
  bool wants_values; // Two stores met whose values were not computed.
} TrialPlan;

typedef struct {
  unsigned entry; // Counts all entries to blocks.
  ThreadSet waiting;
  ThreadSet took[2];      // Each thread's latest way out of it.
  uint8_t *path_taint;    // For each thread: the Taint bits of its way here and of the branch.
  uint32_t taint;         // Of the branch's condition, in any thread.
  int64_t gap;            // For a loop's test: how far the first thread to leave is from the bound.
  bool may_bound_threads; // It, or a branch on the way, is like `threadIdx.x < n`.
} Visit;

typedef struct {
  unsigned synced_at;     // Its last warp barrier,
  unsigned collective_at; // and its last collective.
  bool has_waited;        // Since its last barrier, for what another thread may have handed over.
  bool has_ticket;        // The same for global memory alone, and for good.
  bool is_lost;           // It missed a barrier, so the order of its accesses is not known.
  Cell lock;
  size_t open_absence; // One more than the index of an Absence of its own that is still open; or 0.
  bool has_gone_on;    // Since then.
} TrialThread;

typedef struct {
  TrialPlan *plan;
  const Graph *graph;
  Arena *arena, *memory; // For one block of threads, and for one grid.
  uint32_t block_size[AXES], grid_size[AXES];
  Guesses guesses;
  bool takes_other_way; // At each choice, and for each argument that selects a mode.
  bool knows_shape;
  bool prefers_flat; // A second opinion has fewer rows and fewer columns than the first.

  unsigned block, size, warps;
  Column *columns; // By id.
  Visit *visits;   // By block id.
  TrialThread *threads;
  ThreadSet running;
  unsigned begin, end; // The range of the warps that run.
  const uint8_t *path_taint;
  unsigned entries, now, epoch, grid_epoch, barriers;
  int64_t steps_left;
  Map locations;
  VEC(Absence) open; // Those of this block that may yet be excused.
  unsigned absentees;
  Value *last_grid_sync;

  Trial *found;
  Map conflicts;
  bool has_guessed, has_choices, broke_contract, is_misshapen, is_inexact;
} TrialRun;

// plan.c
TrialPlan plan_trial(Subject *subject);
void require_value(TrialPlan *plan, const Value *value);

// cells.c
uint64_t scrambled(uint64_t a, uint64_t b);
Column *column_of(TrialRun *run, const Value *value);
// Room for a cell for each thread.
Cell *spread(TrialRun *run, const Value *value);
void set_uniform(TrialRun *run, const Value *value, Cell cell);
Cell data_cell(const TrialRun *run, const Value *value, uint64_t seed, uint32_t taint);
Cell guessed_cell(TrialRun *run, const Value *value, uint64_t seed);
Cell tested(TrialRun *run, Cell cell);

// bounds.c
// False for an access that the kernel would not make. It may find the guessed block misshapen.
bool is_in_bounds(TrialRun *run, const Value *access, Cell address, unsigned thread);

// control.c
void run_block_of_threads(TrialRun *run);

// accesses.c
void run_access(TrialRun *run, Value *access);
// Whether some copy of the access is among the plan's `bounded_by_data`.
bool is_bounded_by_data(const TrialPlan *plan, const Value *access);

// syncs.c
void run_sync(TrialRun *run, Value *sync);
void note_progress(TrialRun *run);
void settle_absences(TrialRun *run);
void add_absence(TrialRun *run, Absence absence);

static inline Cell cell_of(const Column *column, unsigned thread) {
  return column->cells[column->is_uniform ? 0 : thread];
}
static inline bool holds_thread(const ThreadSet *set, unsigned thread) {
  return set->warps[thread / WARP_SIZE] >> thread % WARP_SIZE & 1;
}
static inline bool has_role(const TrialRun *run, const Value *value, unsigned roles) {
  return run->plan->roles[value->id] & roles;
}

#define EACH_RUNNING(thread, run)                                                                  \
  for (unsigned thread = (run)->begin; thread < (run)->end; thread++)                              \
    if (holds_thread(&(run)->running, thread))

#endif
