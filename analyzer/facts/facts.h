// What the rules know about one expanded function.
#ifndef CUDALINT_FACTS_H
#define CUDALINT_FACTS_H

#include "analyzer/expand/expand.h"

typedef enum {
  VARIES_BY_THREAD = 1 << 0,
  VARIES_BY_BLOCK = 1 << 1,
  VARIES_BY_LAUNCH = 1 << 2, // It depends on an argument or a size that is not known.
  // It differs by block through a remainder or a look-up, so far-apart blocks may agree on it.
  VARIES_WITH_REPEATS = 1 << 3,
} Variance;

typedef struct {
  Value *read;
  Value *stays;     // The condition on the read that keeps the loop going; NULL if none was found.
  Value *comparand; // What `stays` compares the read with, if it is a bare comparison.
  Block *test;      // The branch that `stays` comes from.
  bool is_alone;    // On some idle turn, no strong read stands beside it.
} Poll;

// A loop that can go round for ever with nothing changing, unless another thread writes.
typedef struct {
  const Loop *loop;
  VEC(Poll) polls;
  Value *stale_read;  // With no polls: the read before the loop that decides its exit.
  bool is_voted;      // A collective or a barrier carries the decision.
  bool is_bounded;    // A counter or a clock ends it too.
  bool can_progress;  // On other turns, it moves towards its exit by itself.
  bool has_lone_test; // Some idle turn takes just one decision on what it reads.
} Wait;

// A hand-off of exclusive use.
typedef struct {
  Value *acquire;
  Value *free;       // What the acquire reads when it succeeds.
  bool is_turnstile; // The acquire only reads, and waits for the caller's own turn.
  const Wait *wait;  // NULL for a try-lock.
  Values releases;
  Values section; // The instructions that the holder can run before it releases.
} Lock;

typedef enum { LAUNCH_IS_PLAIN, LAUNCH_IS_COOPERATIVE, LAUNCH_IS_UNKNOWN } Cooperation;
typedef VEC(Span) Spans;

enum { MOST_BUFFERS = 32 };

// The launch before another, in the same function.
typedef struct {
  const char *link_name; // NULL if none is known.
  Span at;
  uint32_t buffers[MOST_BUFFERS]; // For each argument of the later: those of this that equal it.
} Predecessor;

// What a kernel does to global memory. The first three have a bit for each parameter.
typedef struct {
  uint32_t reads, writes;
  uint32_t from_the_start; // It is used with plain accesses, whose index no other parameter moves.
  VEC(const Variable *) variables_read, variables_written;
} KernelTraffic;

typedef struct {
  const char *link_name;
  LaunchShape shape;
  Cooperation cooperation;
  Span at;
  Spans callers;
  bool is_on_device;
  bool may_repeat;
  bool may_start_early;     // It overlaps the kernel ahead of it.
  bool asks_to_start_early; // The attribute can be read, though its value may be a flag.
  bool always_starts_early;
  Predecessor predecessor;
  bool is_bounded_by_device; // The grid's size may come from a look at the GPU's.
  bool is_sized_by_problem;  // It is a quotient, with no such look.
} Launch;
typedef VEC(Launch) Launches;

typedef struct Threads Threads;
typedef struct Trial Trial;

// Who waits for a word that it never writes itself, and then reads other memory.
typedef struct {
  const Span *on_host, *on_device;
  const Span *reads[8]; // Some of what is read after the waits on the device.
  unsigned read_count;
  bool has_plain_signal; // Some kernel writes data, and then what may be a flag with a plain store.
} Waiters;

typedef struct {
  Graph *graph;
  Function *root;
  Side side;
  const LaunchShape *shape;    // NULL if no launch is known.
  Launches launches;           // Those that have this shape.
  bool has_cooperative_launch; // Of any shape.
  bool starts_one_thread_once;
  bool is_like_earlier_ones;    // Many instantiations and launches of the kernel came before it.
  bool is_always_lockstep;      // The code is compiled only for targets before sm_70.
  unsigned target;              // The lowest virtual architecture; 0 if none was stated.
  const Map *locked_writes;     // See note_locked_writes().
  const Map *traffic_by_kernel; // Of the file's kernels, by link name.
  unsigned architecture;        // That it was parsed for.
  Values writes;
  VEC(Wait) waits;
  VEC(Lock) locks;
  Threads *threads;              // See threads_of().
  Trial *trial;                  // See trial_of().
  Map *derivations;              // What derived_from() has found.
  Waiters waiters;               // In the other functions of the file.
  Coverage *coverage;            // See record_gap().
  const struct Hazards *hazards; // Only in the subject that stands for a file's host code.
} Subject;

// Runs the analyses below, in order.
void find_facts(Subject *subject);

// Every surrender goes through this call.
void record_gap(const Subject *subject, GapKind kind, Place place, const char *message);

// values.c
void describe_values(Subject *subject);
bool same_value(const Value *a, const Value *b);
bool uses_special(const Graph *graph, unsigned which);
// Looks through pure operations and the addresses of loads, but not through phis.
bool mentions(const Value *value, const Value *part);

// By id: whether the value is computed from `source`, also by way of phis, collectives and shared
// variables.
const bool *derived_from(const Subject *subject, const Value *source);
// The branches that decide, directly or not, whether the block runs or how often.
Blocks deciding_branches(const Subject *subject, const Block *block);

// aliases.c
// Different parameters and variables are taken to be different memory.
bool may_alias(Value *a, Value *b);
// For where a wrong "no" is the costly answer: a pointer of unknown origin may point anywhere.
bool may_alias_unknown(Value *a, Value *b);
bool is_written(const Subject *subject, Value *address);
Space space_of(const Subject *subject, Value *address);
// False for a pointer that an unknown function or a computation on integers gave.
bool has_known_origin(Value *address);
// The memory, as the user would write it.
const char *name_of(Arena *arena, Value *address);

// waits.c
void find_waits(Subject *subject);
// Whether it is a barrier, a fence or an acquire, so that a weak load after it must be made again.
bool refreshes_loads(const Value *instruction);
// Whether the compiler may hoist it, or a cache may serve it for ever.
bool is_weak_read(const Value *read);

// locks.c
void find_locks(Subject *subject);
const Lock *lock_awaited_by(const Subject *subject, const Wait *wait, const Value *read);
bool is_release_of(const Lock *lock, const Value *instruction);
bool is_free_at_zero(const Lock *lock);

// launches.c
// Which launch attributes a list that cannot be read may hold.
typedef struct {
  bool cooperative, early_start;
} OpenAttributes;
void find_launches(Arena *arena, const Subject *subject, OpenAttributes open, Launches *launches);
bool same_shape(const LaunchShape *a, const LaunchShape *b);
bool has_one_block(const LaunchShape *shape);
bool has_one_thread(const LaunchShape *shape);

// predecessors.c
void note_traffic(Arena *arena, const Subject *subject, Map *traffic_by_kernel);
// NULL if the launch has no predecessor, or that kernel is not in the file.
const KernelTraffic *traffic_ahead(const Subject *subject, const Launch *launch);
// 0 unless the access is of global memory that the launch's predecessor uses too, and one writes.
enum { AHEAD_READS = 1, AHEAD_WRITES };
unsigned rival_ahead(const Subject *subject, const Launch *launch, const Value *access);
Predecessor find_predecessor(Arena *arena, const Subject *subject, const Value *launch);

// prologues.c
typedef struct {
  Values waits;
  Values accesses;     // Of global memory, before any wait.
  bool may_use_memory; // Before a thread's own wait, unless it is shared.
} Prologue;
Prologue find_prologue(const Subject *subject);

// places.c
bool is_in_library_code(Place place);
// For a place inside a library, the user's call that leads there.
Place user_place(Place place);
Spans callers_of(Arena *arena, Place place);

#endif
