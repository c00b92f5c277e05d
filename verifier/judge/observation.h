// What a back end saw in one run of a program. Verdicts are made from this alone.
#ifndef CUDALINT_JUDGE_OBSERVATION_H
#define CUDALINT_JUDGE_OBSERVATION_H

#include "verifier/watch/protocol.h"
#include "verifier/watch/watchlist.h"

// Values of CUresult in cuda.h.
enum {
  STATUS_ILLEGAL_ADDRESS = 700,
  STATUS_ASSERT = 710,
  STATUS_MISALIGNED = 716,
  STATUS_LAUNCH_FAILURE = 719,
  STATUS_GRID_TOO_LARGE = 720
};

// The launches of one kernel in one shape.
typedef struct {
  const char *symbol, *api;
  KernelRecord record;
  const WatchPlan *plan; // These two are NULL if its PTX was not read.
  const PlannedKernel *kernel;
  const char *obstacle; // Why it is not watched; NULL if it is.
  unsigned long count;
  int refusal, fault;       // The driver's status for a launch that it turned down, or that failed.
  const char *fault_detail; // Which thread did what; NULL if that is not known.
  bool is_unfinished;       // It was running when the run ended.
  bool may_signal_unseen;   // On a GPU, it is part of a graph whose other nodes may set a flag.
  bool is_tainted; // It may have read what a launch or a call that was not run would have written.
  const Map *offsets; // In the simulator: where each shared variable lies, by its symbol.
} SeenLaunch;

static inline uint64_t block_count(const SeenLaunch *launch) {
  return (uint64_t)launch->record.grid[0] * launch->record.grid[1] * launch->record.grid[2];
}

static inline unsigned cluster_size(const SeenLaunch *launch) {
  return launch->record.cluster[0] * launch->record.cluster[1] * launch->record.cluster[2];
}

static inline unsigned block_size(const SeenLaunch *launch) {
  return launch->record.block[0] * launch->record.block[1] * launch->record.block[2];
}

enum { USER_INIT, USER_ARRIVAL, USER_EXPECTATION, USER_COPY, MBARRIER_USERS };

typedef struct {
  MbarrierState state;
  uint32_t address;
  const PtxStatement *users[MBARRIER_USERS]; // The latest of each kind, or NULL.
} SeenMbarrier;

// The threads that make no progress in one loop.
typedef struct {
  const PlannedLoop *loop;
  const SeenLaunch *launch; // NULL if no running launch is known to hold the loop.
  unsigned long count;
  VEC(WaitSample) samples;
  bool reads_host_memory; // The CPU can write an address in `samples`.
  SeenMbarrier mbarrier;  // That the first of them waits on; all zeroes if none is known.
} StalledThreads;

typedef VEC(StalledThreads) Stall;

typedef struct {
  Race race;
  const Probe *first, *second;
  const Probe *release, *acquire; // NULL without a hand-off.
  const SeenLaunch *launches[2];  // Of the first and the second.
  unsigned cluster_sizes[2];
  MemoryRecord allocation; // All zeroes if none is known to hold the address.
  bool is_told_as_clash;
} SeenRace;

static inline const PtxSymbol *variable_of(const SeenRace *seen) {
  return seen->second->variable ? seen->second->variable : seen->first->variable;
}

// Where the host made a call or an access.
typedef struct {
  const char *frames; // As in MESSAGE_STACK.
  VEC(Span) lines;    // Those of the user's own code, innermost first.
  bool was_used;
} CallStack;
typedef VEC(CallStack *) CallStacks;

typedef struct {
  StepDeed deed;
  const CallStack *stack;
  const SeenLaunch *launch; // NULL for any other deed.
  StreamKind stream_kind;
  bool writes;
} ClashSide;

// Two steps of the host that touch the same bytes with no order between them.
typedef struct {
  ClashSide sides[2]; // In the host's order.
  uint64_t address;
  MemoryRecord allocation;
  bool is_doubtful;
} SeenClash;

enum { WARP_SIZE = 32, MOST_WARPS = 32 };

static inline uint32_t lanes_of_warp(unsigned block_size, unsigned warp) {
  unsigned count = block_size - warp * WARP_SIZE;
  return count < WARP_SIZE ? (1U << count) - 1 : UINT32_MAX;
}

typedef enum {
  ABSENT_FOR_GOOD, // They had ended by the time that the others went on.
  ABSENT_AT_OTHER_PLACE,
  ABSENT_FROM_OWN_MASK,
  ABSENT_AS_SOURCE, // A shuffle reads a lane that its mask leaves out.
} SeenAbsenceKind;

// A flagged barrier or collective that threads reached unevenly.
typedef struct {
  SeenAbsenceKind kind;
  const SeenLaunch *launch;
  const Probe *probe, *other; // Where the absent were instead; may be NULL.
  uint32_t block;
  unsigned present;
  uint32_t absent[MOST_WARPS]; // A bit for each thread.
} SeenAbsence;
typedef VEC(SeenAbsence) SeenAbsences;

// What a wgmma writes to its registers has left the thread before a wait covered it.
typedef struct {
  const SeenLaunch *launch;
  const PtxStatement *product, *use;
  const PtxStatement *wait; // The latest; may be NULL.
  unsigned warp;
  bool is_committed;
} EarlySum;

typedef struct {
  unsigned long events, stray_events;
  unsigned sampling_level; // At worst, one address in 2 to this power was watched.
  unsigned times_forgotten;
} RaceTally;

typedef enum {
  ENDING_NOT_STARTED,
  ENDING_EXIT,
  ENDING_SIGNAL,
  ENDING_HANG,
  ENDING_TIMEOUT,
  ENDING_GIVEN_UP
} Ending;

typedef struct {
  Schedule schedule;
  Ending ending;
  int status;             // The exit status, or the signal.
  double seconds;         // Of the whole run.
  double longest_launch;  // The longest time for which the same work was running.
  const char *trouble;    // Why launches may have gone unseen; NULL if none can have.
  const char *unmodelled; // What the program uses that may hide a fault from us; or NULL.
  VEC(SeenLaunch) launches;
  bool *reached;     // For each finding, whether a thread came to its loop.
  Stall stall;       // For a hang, the loops in it; for a time-out, any that were waiting.
  const char *doubt; // For a time-out, why that stall was not taken for a hang.

  // A hang may have no loop in it, but only threads that are blocked.
  const char *blockage;
  Span blocked_at;
  const SeenLaunch *blocked_launch;
  const PtxStatement *counted_barrier; // One with a count at which some of them wait; or NULL.

  bool is_simulated;
  uint64_t instructions; // Counted for each thread.

  // From a run that logs.
  VEC(SeenRace) races;
  VEC(EarlySum) early_sums; // Only the simulator sees these.
  VEC(SeenClash) clashes;
  CallStacks stacks;
  SeenAbsences absences;
  Probes probes;
  RaceTally tally;
} Observation;

static inline bool launch_holds(const SeenLaunch *launch, const Probe *probe) {
  for (size_t i = 0; launch->plan == probe->plan && i < launch->kernel->reachable.count; i++)
    if (launch->kernel->reachable.items[i] == probe->function)
      return true;
  return false;
}

typedef enum {
  INPUTS_GIVEN,          // By the program's own main, or in full by --launch.
  INPUTS_IN_GIVEN_SHAPE, // --launch gave the shape, and left some argument to us.
  INPUTS_MADE_UP,
} InputOrigin;
#define INPUTS_ARE_MADE_UP "that may come from the generated inputs alone (--launch sets them)"

// What a back end is asked to do.
typedef struct {
  Strings command;
  const Report *report;
  bool watch_all;
  bool suspects_barriers; // Arrivals at every barrier of a block are checked, flagged or not.
  bool logs;              // For races, instead of watching for hangs.
  bool delays;            // See LogPlacement.
  Schedule schedule;
  Strings skipped_kernels;     // The symbols of those that are to return at once.
  const char *stand_in_folder; // See offer_stand_in(); may be NULL.
  bool is_prebuilt;            // The stand-in has to displace the runtime that it was linked with.
  uint64_t seed;               // Of the simulator's schedule.
  unsigned jobs;               // The cores that it may use for one process.
  double timeout;
  double patience; // If not 0, add no probes, and stop when a launch has run for this long.
} RunRequest;

#endif
