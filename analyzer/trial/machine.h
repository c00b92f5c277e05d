// What the parts of a trial share. All threads of a block run in step, each block of the graph once
// a turn, for the threads that have come to it.
#ifndef CUDALINT_MACHINE_H
#define CUDALINT_MACHINE_H

#include "analyzer/trial/trial.h"

enum { LARGEST_BLOCK = 1024, MOST_WARPS = LARGEST_BLOCK / WARP_SIZE };

// What a number rests on.
typedef enum {
  GUESSED = 1 << 0, // A size or a setting, which we took to be large.
  CHOSEN = 1 << 1,  // The outcome of a test of data, which we chose by a coin.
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
} Role;

// What is known of the kernel before it runs. The arrays go by id.
typedef struct {
  Subject *subject;
  uint8_t *roles;
  const Lock **locks;     // That an access takes.
  const Value **limits;   // For an argument: the index that it bounds.
  const Value **modes;    // For an argument: a constant that it is compared with.
  const Wait **waits;     // By block id: the wait whose loop starts there.
  Values bounded_by_data; // A coin sent them out of their array, so their test of data is a bound.
  bool watches_global, syncs_grid, has_barrier, nests_locks;
  bool wants_values; // Two stores met whose values were not computed.
} Plan;

typedef struct {
  unsigned entry; // Counts all entries to blocks.
  ThreadSet waiting;
  ThreadSet took[2];      // Each thread's latest way out of it.
  uint8_t *doubts;        // For each thread: the Taint bits of its way here and of the branch.
  uint32_t taint;         // Of the branch's condition, in any thread.
  int64_t gap;            // For a loop's test: how far the first thread to leave is from the bound.
  bool may_bound_threads; // It, or a branch on the way, is like `threadIdx.x < n`.
} Visit;

typedef struct {
  unsigned synced_at; // Its last warp barrier,
  unsigned met_at;    // and its last collective.
  bool has_waited;    // Since its last barrier, for what another thread may have handed over.
  bool has_ticket;    // The same for global memory alone, and for good.
  bool is_lost;       // It missed a barrier, so the order of its accesses is not known.
  Cell lock;
  size_t debt;      // One more than the index of an Absence of its own that is still open; or 0.
  bool has_gone_on; // Since then.
} Thread;

typedef struct {
  Plan *plan;
  const Graph *graph;
  Arena *arena, *memory; // For one block of threads, and for one grid.
  uint32_t block_size[AXES], grid_size[AXES];
  Guesses guesses;
  bool takes_other_way; // At each coin, and for each argument that selects a mode.
  bool knows_shape;
  bool prefers_flat; // A second opinion has fewer rows and fewer columns than the first.

  unsigned block, size, warps;
  Column *columns; // By id.
  Visit *visits;   // By block id.
  Thread *threads;
  ThreadSet running;
  unsigned begin, end; // The range of the warps that run.
  const uint8_t *doubts;
  unsigned entries, now, epoch, grid_epoch, barriers;
  int64_t steps_left;
  Map locations;
  VEC(Absence) open; // Those of this block that may yet be excused.
  unsigned debtors;
  Value *last_grid_sync;

  Trial *found;
  Map conflicts;
  bool has_guessed, has_choices, broke_contract, is_misshapen, is_inexact;
} Machine;

// plan.c
Plan plan_trial(Subject *subject);
void require_value(Plan *plan, const Value *value);

// cells.c
uint64_t scrambled(uint64_t a, uint64_t b);
Column *column_of(Machine *machine, const Value *value);
// Room for a cell for each thread.
Cell *spread(Machine *machine, const Value *value);
void set_uniform(Machine *machine, const Value *value, Cell cell);
Cell data_cell(const Machine *machine, const Value *value, uint64_t seed, uint32_t taint);
Cell guessed_cell(Machine *machine, const Value *value, uint64_t seed);
Cell tested(Machine *machine, Cell cell);

// bounds.c
// False for an access that the kernel would not make. It may find the guessed block misshapen.
bool is_in_bounds(Machine *machine, const Value *access, Cell address, unsigned thread);

// control.c
void run_block_of_threads(Machine *machine);

// memory.c
void run_access(Machine *machine, Value *access);
// Whether some copy of the access is among the plan's `bounded_by_data`.
bool is_bounded_by_data(const Plan *plan, const Value *access);

// meetings.c
void run_meeting(Machine *machine, Value *meeting);
void note_progress(Machine *machine);
void settle_absences(Machine *machine);
void add_absence(Machine *machine, Absence absence);

static inline Cell cell_of(const Column *column, unsigned thread) {
  return column->cells[column->is_uniform ? 0 : thread];
}
static inline bool holds_thread(const ThreadSet *set, unsigned thread) {
  return set->warps[thread / WARP_SIZE] >> thread % WARP_SIZE & 1;
}
static inline bool has_role(const Machine *machine, const Value *value, unsigned roles) {
  return machine->plan->roles[value->id] & roles;
}

#define EACH_RUNNING(thread, machine)                                                              \
  for (unsigned thread = (machine)->begin; thread < (machine)->end; thread++)                      \
    if (holds_thread(&(machine)->running, thread))

#endif
