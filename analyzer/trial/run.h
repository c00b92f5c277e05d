// What the parts of a trial share. All threads of a block run in step, each block of the graph once
// a turn, for the threads that have come to it.
#ifndef CUDALINT_TRIAL_RUN_H
#define CUDALINT_TRIAL_RUN_H

#include "analyzer/trial/trial.h"

enum { MOST_WARPS = LARGEST_BLOCK / WARP_SIZE };
enum { STEPS_OF_A_BLOCK = 30000000 }; // About a fifth of a second.
// Objects start at multiples of this.
enum { OBJECT_SHIFT = 24, OFFSET_MASK = (1 << OBJECT_SHIFT) - 1 };

// What a number rests on.
typedef enum {
  GUESSED = 1 << 0,   // A size or a setting, which we took to be large.
  CHOSEN = 1 << 1,    // The outcome of a test of data, which we chose at random.
  DATA = 1 << 2,      // Data itself. The number means nothing, but equal data has equal salt.
  HIDDEN = 1 << 3,    // Something that we cannot model. Nothing that rests on it is reported.
  EXCHANGED = 1 << 4, // Data that came through shared memory, so that threads may agree on it.
} Taint;

typedef struct {
  int64_t number;
  uint32_t salt, taint;
} Cell;

// Unless a cell is data, these salts say that its number is the bits of a double, or a record's.
enum { SALT_OF_A_REAL = 1, SALT_OF_A_RECORD };

// A struct or an array of the thread's own: another cell, with one member changed.
typedef struct {
  Cell rest, key, member;
  uint32_t taint; // Of all that it holds.
} Record;

typedef struct Intrinsic Intrinsic;
typedef struct EventStream EventStream;

// Rows that overlap only when a size is odd are no race: the size is round by contract.
typedef enum { GUESSES_ODD, GUESSES_ROUND, GUESSES_ODD_AGAIN } Guesses;

// How a scenario differs from the first, whose sizes are all large.
typedef struct {
  const Value *setting; // If set, it is pinned to `number`.
  int64_t number;
  unsigned most_threads; // Of a guessed block, if not 0.
  bool is_ragged;        // The setting cuts a warp in two, which says nothing of addresses.
  unsigned size;         // If not 0, all sizes are this small, and only shared memory is watched.
} Variation;
typedef VEC(Variation) Variations;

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
  ROLE_WAITS = 1 << 5,        // What follows it may have been handed over.
  ROLE_PROTOCOL = 1 << 6,     // A poll, or an operation on a lock's word.
  ROLE_PEEK = 1 << 7,         // A read that a lock or an atomic checks again.
  ROLE_SIGNAL_AHEAD = 1 << 8, // After it, its thread may tell another to go on.
  ROLE_READ_BACK = 1 << 9,    // A store whose value a needed load may get.
  ROLE_TWICE_LOCKED = 1 << 10,
  ROLE_TABLE_INDEX = 1 << 11, // A load that picks a cell of an array of fixed size.
  ROLE_PICKS_CELL = 1 << 12,  // A load that picks one cell of its block's own row.
} ValueRole;

typedef enum {
  BLOCK_HAS_WORK = 1 << 0, // A watched access, or a sync.
  BLOCK_LEADS_TO_WORK = 1 << 1,
  LOOP_MATTERS = 1 << 2, // Of a header. A loop that does not is passed over.
  LOOP_HAS_WORK = 1 << 3,
  LOOP_USES_SHARED = 1 << 4,
  LOOP_IS_PIPELINE = 1 << 5,
} BlockRole;

// The accesses that may reach one piece of memory.
typedef struct MemoryObject {
  struct MemoryObject *merged_into;
  Values accesses;
  bool is_read_back;
  bool was_scattered; // A store went to an address that is data.
} MemoryObject;

// What is known of the kernel before it runs. The arrays go by id.
typedef struct {
  Subject *subject;
  size_t value_count;
  int64_t spare_steps; // For what goes beyond the first blocks and choices of the first scenario.
  uint16_t *roles;
  uint8_t *block_roles;         // By block id.
  MemoryObject **objects;       // That an access reaches.
  const Intrinsic **intrinsics; // That a needed OP_MIX stands for.
  const Lock **locks;           // That an access takes.
  const Value **limits;         // For an argument: the index that it bounds.
  const Value **modes;          // For an argument: a constant that it is compared with.
  const Wait **waits;           // By block id: the wait whose loop starts there.
  Values
      bounded_by_data; // A choice sent them out of their array, so their test of data is a bound.
  Values draws;        // The atomics whose results steer a thread.
  bool has_work, watches_global, syncs_grid, has_barrier, has_fence, nests_locks;
  bool has_async;
  bool splits_roles; // Some warps pass counted barriers that others do not.
  bool branches_by_block, tells_threads_apart;
  bool wants_powers_of_two; // A size serves as a mask of bits.
  bool wants_values;        // Two stores met whose values were not computed.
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

// What all runs of one shape have shown of a block of the graph.
typedef struct {
  bool was_reached, took[2];
  bool has_split;   // The threads of one block took both ways at once.
  bool was_skipped; // Of a header: some turns of its loop did not run.
  uint32_t taint;   // Of its condition.
} BlockLog;

// How a warp may have learned what another thread did.
typedef enum {
  WAITED = 1 << 0,      // Since its last barrier.
  DREW_TICKET = 1 << 1, // The same, from global memory and for it alone.
  EVER_WAITED = 1 << 2, // Either, by any warp of its block.
} Learning;

// One execution of an access, by threads whose circumstances are alike.
typedef struct {
  Value *access;
  unsigned block, epoch, time, collective_at;
  uint32_t taint, path_taint; // Of the address, and of the way to it.
  unsigned learning;          // Learning bits.
  Cell locks[2];              // The innermost first; 0 for none.
  const Column *values;       // That a store writes; NULL if they were not computed.
} Use;

typedef struct {
  unsigned collective_at; // Its last collective.
  bool is_lost;           // It missed a barrier, so the order of its accesses is not known.
  Cell locks[2];          // The last two that it took.
  size_t open_absence; // One more than the index of an Absence of its own that is still open; or 0.
  bool has_gone_on;    // Since then.
  unsigned open_groups; // Of a cuda::pipeline: committed, and not waited for.
} TrialThread;

typedef struct {
  TrialPlan *plan;
  const Graph *graph;
  Arena *arena, *memory; // For one block of threads, and for one grid.
  uint32_t block_size[AXES], grid_size[AXES];
  ShapeGround ground;
  Guesses guesses;
  Variation variation;
  VEC(uint64_t) settings; // The seeds of the small sizes, in the order of their first use.
  bool takes_other_way;   // At each choice, and for each argument that selects a mode.
  bool knows_shape, runs_all_blocks;
  unsigned choices;        // Seeds the outcomes of tests of data.
  int64_t steps_of_a_loop; // A loop of known length that costs more runs its first and last turns.

  unsigned block, size, warps;
  Column *columns; // By id.
  Visit *visits;   // By block id.
  TrialThread *threads;
  ThreadSet running;
  unsigned begin, end; // The range of the warps that run.
  const uint8_t *path_taint;
  unsigned entries, now, epoch, grid_epoch, barriers;
  int64_t steps_left;
  Map contents; // Of shared memory.
  VEC(Record) records;
  EventStream *events;
  uint8_t learning[MOST_WARPS]; // Learning bits.
  bool has_arrived_at_grid;     // And has not waited yet.
  bool has_lost_order;          // Its counted barriers could not be followed.
  VEC(Absence) open;            // Those of this block that may yet be excused.
  unsigned absentees;
  Value *last_grid_sync;

  Trial *found;
  Map conflicts;
  BlockLog *logs;     // By block id.
  bool *was_compared; // By id, for an access: within its array, by some thread.
  uint8_t *drawn;     // By id: what draw_behind() has found.
  bool has_guessed, has_choices, has_chosen_data, broke_contract, is_misshapen, is_inexact,
      is_abandoned;
  bool fills_an_array; // The guessed block's last thread writes the last cell of one.
  bool leaves_an_array, sizes_steer_shared;
} TrialRun;

// grids.c. Tries the shapes from `first` on, and returns the one that fitted. If none did, that is
// their count, and `found` is unchecked.
size_t run_scenario(TrialRun *run, BlockShapes shapes, size_t first, Trial *found);

// pins.c. False if none is left.
bool find_pin(const TrialRun *run, Variations tried, Variation *pin);

// barriers.c
void place_barriers(const Subject *subject, Trial *trial);

// collisions.c. For an update whose address is data.
bool may_expect_repeats(const TrialRun *run, Value *store);
bool has_owner_by_key(const Subject *subject, const Value *store);

// objects.c
MemoryObject **find_objects(const Subject *subject);

// plan.c
TrialPlan plan_trial(Subject *subject);
void require_value(TrialPlan *plan, const Value *value);
// Must follow a call of require_value().
void find_loops_that_matter(TrialPlan *plan);

// cells.c
uint64_t scrambled(uint64_t a, uint64_t b);
Column *column_of(TrialRun *run, const Value *value);
// Room for a cell for each thread.
Cell *spread(TrialRun *run, const Value *value);
void set_uniform(TrialRun *run, const Value *value, Cell cell);
Cell data_cell(const TrialRun *run, const Value *value, uint64_t seed, uint32_t taint);
Cell guessed_cell(TrialRun *run, const Value *value, uint64_t seed);
Cell tested(TrialRun *run, Cell cell);
// A texture, or a function of the library, gives data.
void run_opaque(TrialRun *run, const Value *call);

// intrinsics.c
// NULL if the function of an OP_MIX is not known.
const Intrinsic *intrinsic_of(const Value *call);
// False if the operands are not plain enough. None of them may be data.
bool apply_intrinsic(const Intrinsic *intrinsic, const Value *call, const Cell *operands,
                     Cell *result);
Cell real_arithmetic(const Value *operation, Cell left, Cell right);

// records.c
Cell with_member_cell(TrialRun *run, Cell whole, Cell key, Cell member);
// False if no record lists the key; `whole` is then what the unlisted members come from.
bool find_member_cell(TrialRun *run, Cell *whole, Cell key, Cell *member);
// For a record, also that of all that it holds.
uint32_t whole_taint(const TrialRun *run, Cell cell);

// contents.c
Cell result_of(TrialRun *run, const Value *access, Cell address, unsigned thread);
void keep_content(TrialRun *run, const Value *write, Cell address, unsigned thread);

// events.c
void begin_grid(TrialRun *run);
void begin_block(TrialRun *run);
void end_block(TrialRun *run);
void emit_access(TrialRun *run, const Use *use, unsigned thread, uint64_t address);
// For an instruction that is no access. `use` is the same for all threads.
void emit_operation(TrialRun *run, const Use *use, Operation operation, unsigned thread,
                    uint64_t address, uint32_t number);
// `lanes` meet. Those of a whole warp need not all be running.
void emit_warp_barrier(TrialRun *run, unsigned warp, uint32_t lanes);
void emit_block_barrier(TrialRun *run);
void emit_counted_barrier(TrialRun *run, const Value *barrier, unsigned warp, unsigned number,
                          unsigned count);
// From now on, nothing in this block is known to be unordered.
void lose_order(TrialRun *run, Place place);

// conflicts.c. For two accesses that the judge finds unordered.
void weigh_conflict(TrialRun *run, const Use *const uses[2], const Race *race, Conflict conflict);

// async.c
void run_async(TrialRun *run, Value *work);
// Code that did not run may have waited for anything, in these threads, and fenced it.
void drain_queues(TrialRun *run, const ThreadSet *threads);
// Whether the trial's order may have caused a race that has a rule of its own.
bool may_be_ordered_unseen(const TrialRun *run, const Use *const uses[2], const Race *race);

// gaps.c
void give_up(const TrialRun *run, GapKind kind, Place place, const char *message);
// Whether some watched access or sync that the runs did not reach might run.
bool has_unreached_work(const TrialRun *run);
// By block id: whether its branch decides a sync, or with `counts_unreached` any work that did not
// run.
const bool *branches_that_matter(const TrialRun *run, bool counts_unreached);
void record_untried_paths(const TrialRun *run);
const char *describe_scenario(TrialRun *run);

// bounds.c
// False for an access that the kernel would not make. It may find the guessed block misshapen.
bool is_in_bounds(TrialRun *run, const Value *access, Cell address, unsigned thread);
// False if a guess has sent it beyond.
bool is_in_its_variable(TrialRun *run, const Value *access, Cell address);

// control.c
void run_block_of_threads(TrialRun *run);

// accesses.c
void run_access(TrialRun *run, Value *access);
// Whether some copy of the access is among the plan's `bounded_by_data`.
bool is_bounded_by_data(const TrialPlan *plan, const Value *access);
void note_learning(TrialRun *run, unsigned learning);

// syncs.c
void run_sync(TrialRun *run, Value *sync);
void note_progress(TrialRun *run);
void settle_absences(TrialRun *run);
void add_absence(TrialRun *run, Absence absence);

static inline bool is_real(Cell cell) {
  return cell.salt == SALT_OF_A_REAL && !(cell.taint & DATA);
}
static inline bool is_record(Cell cell) {
  return cell.salt == SALT_OF_A_RECORD && !(cell.taint & DATA);
}
static inline bool is_same_cell(Cell a, Cell b) {
  return a.number == b.number && a.salt == b.salt;
}
static inline bool is_atomic(const Value *access) {
  return access->order != ORDER_WEAK && !(access->access & ACCESS_VOLATILE);
}
static inline bool is_sync(const Value *instruction) {
  return instruction->op == OP_BARRIER || instruction->op == OP_COLLECTIVE;
}
static inline uint32_t lanes_of_warp(const TrialRun *run, unsigned warp) {
  unsigned left = run->size - warp * WARP_SIZE;
  return left < WARP_SIZE ? (1U << left) - 1 : ALL_LANES;
}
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
