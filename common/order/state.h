// What the parts of the detector share.
#ifndef CUDALINT_ORDER_STATE_H
#define CUDALINT_ORDER_STATE_H

#include "common/order/detector.h"
#include "common/order/history.h"

// The scopes, of which the system's counts as the device's.
typedef enum { LEVEL_BLOCK, LEVEL_CLUSTER, LEVEL_DEVICE, LEVELS } Level;
// The groups that a thread is in.
typedef enum { IN_WARP, IN_BLOCK, IN_GRID, TIERS } Tier;

enum { GROUP_SIZE = 32, WORD_SIZE = 4, WORDS_IN_LINE = 8, ACCESSES_IN_WORD = 4, PEEKS = 4 };
enum { LINE_SIZE = WORDS_IN_LINE * WORD_SIZE, PEEKING_THREADS = 1 << 14 };

// The latest strong access that may be part of a hand-off.
typedef struct {
  uint32_t operation, thread, cell;
  Time time;
} Signal;

// A group's actor stands for all its threads, and only ever at the times when they met. So a thread
// needs an edge into it only for what it learned from outside, and one out of it only to pass that
// on.
typedef struct {
  ActorId actor;
  ActorId fenced[LEVELS]; // What its threads fenced before they met; 0 if nothing.
  uint32_t barriers;
  Time met_at;
  uint32_t first_with_news;
  uint32_t members[GROUP_SIZE]; // A warp's threads, or a block's warps.
} Group;

typedef struct {
  Group group;
  uint32_t grid, number;
  uint32_t cluster; // Its first block.
  Signal last_write, last_read;
  uint32_t last_proxy_fence;
  ActorId start,
      end; // In a cluster: the first leads to each of its threads, and they to the second.
  uint32_t exits, last_visit;
  Party last_exit;
} BlockState;

typedef struct {
  GridTraits traits;
  uint32_t predecessor; // One more than the grid that it overlaps; or 0.
  uint32_t era;         // The rest holds only in this one.
  ActorId start, end;
  uint32_t first_with_news;
  uint32_t precedes; // All up to `precedes_until` is known to come before that grid's start.
  Time precedes_until;
} GridState;

typedef struct {
  ActorId actor;
  uint32_t warp, block;
  uint16_t number;
  uint8_t has_news; // A bit for each Tier whose list holds it.
  uint32_t next_with_news[TIERS];
  Time caught_up_at, departed_at;
  Time fenced_at[LEVELS]; // Its latest release fence of at least that scope.
  uint32_t last_pending;
  Signal last_write, last_read;
  uint32_t async; // 0 until it needs an AsyncState.
  // Asynchronous accesses are remembered as those of an agent: a thread that no barrier waits for.
  // This is who last gave it work, or 0 for a real thread.
  uint32_t issuer;
} ThreadState;

typedef struct {
  uint32_t agent, commits;
  uint32_t last_commit, last_wait; // Operations.
  Time committed_at, awaited_until;
} Queue;

typedef struct {
  Queue queues[PTX_QUEUES];
  uint32_t last_proxy_fence;
  uint32_t started_ranks; // A bit for each block of its cluster that it knows to have started.
  // Its latest wait that no new phase was needed for, and whether it had passed that phase before.
  uint32_t stale_wait, stale_mbarrier;
  bool repeats_phase;
} AsyncState;

typedef struct {
  MbarrierState state;
  uint32_t agent;       // Its actor learns all that arrives. Each phase is a time of that.
  Time completed_at[2]; // The latest phase of each parity.
  uint32_t init_thread; // 0 if the init was not seen.
  Time init_at;
  Party first_use, finisher, expecter;
  uint32_t maps;      // A sum over this phase's unsized copies; 0 if it has none.
  Party stale_waiter; // Passed some phase twice, and then arrived here. Its operation may be 0.
  bool was_ended_by_bytes, has_arrival;
} Mbarrier;

// A named barrier that has a count.
typedef struct {
  uint32_t warps, count;
  Party last;
  Point completed;
} Rounds;

// In a list, the newest first: a proxy fence, or a thread's latest access to another block.
typedef struct {
  uint32_t thread, operation;
  Time time;
  uint32_t earlier, earlier_of_thread;
} Moment;

// A thread's latest reads. One thread that checks its peek again speaks for all, so threads share
// these records, and the latest to read takes one over.
typedef struct {
  uint32_t thread;
  uint8_t count, before_atomic; // The second has a bit for each read.
  struct {
    uint32_t word, operation; // The operation's number plus 1.
  } reads[PEEKS];
} Peeks;

// A relaxed read that acquires at its thread's next fence.
typedef struct {
  Point channel;
  Level level;
  uint32_t next;
} Pending;

// A word that strong accesses use.
typedef struct {
  ActorId channel; // What was released through it to the device. Narrower ones are in a table.
  ActorId value;   // Leads to those who read it.
  bool is_lock, is_on_host;
} SyncWord;

// What is known of an access without looking up its operation.
enum {
  MARK_BYTES = 0xf, // Those of the word that it touches; none for a free place.
  MARK_CHANGES = 1 << 4,
  MARK_STORES = 1 << 5,
  MARK_DEVICE_WIDE = 1 << 6, // Morally strong with every other that has this mark.
  MARK_AGREED = 1 << 7, // A store of the value that was there, or that another thread stored too.
};

// The accesses to one word that a later one may race with. It fills one cache line.
typedef struct {
  _Alignas(64) uint32_t threads[ACCESSES_IN_WORD];
  Time times[ACCESSES_IN_WORD];
  uint32_t operations[ACCESSES_IN_WORD];
  uint16_t values[ACCESSES_IN_WORD];
  uint32_t marks; // A byte for each.
  uint32_t cell;  // 0 until a strong access uses it.
} Word;

typedef struct {
  Word words[WORDS_IN_LINE];
} Line;

// Memory that something other than a kernel has written, and what it knew by then.
typedef struct {
  MemoryRange range;
  ActorId writer;
} OutsideWrite;

typedef struct {
  uint64_t address;
  ActorId channel;
} Release;

struct Detector {
  Arena arena;
  size_t memory_limit;
  VEC(Operation) operations;
  VEC(bool) is_peek; // By operation.
  Peeks *peeks;
  VEC(GridState) grids;
  VEC(MemoryRange) host_memory;
  Races races;
  Table race_by_pair;
  unsigned times_forgotten;
  RaceListener *listener;
  void *listener_data;

  uint32_t era; // All below is emptied when a new one begins.
  History history;
  ActorId unknown;
  POOL(BlockState) blocks;
  POOL(Group) warps;
  POOL(ThreadState) threads;
  POOL(Pending) pending;
  POOL(SyncWord) cells;
  POOL(Line) lines;
  POOL(AsyncState) async_states;
  POOL(Mbarrier) mbarriers;
  POOL(Rounds) rounds;
  POOL(Moment) moments;
  Table notes;            // See NoteKind.
  POOL(Release) releases; // One for each channel of the device.
  OutsideWrite outside_writes[MOST_RANGES + 1];
  unsigned outside_write_count;
  Table block_by_number, line_by_address, narrow_channels, barriers;
  uint32_t last_block, free_pending;
  Time next_check; // Of the memory in use.
  struct {
    uint32_t earlier, later;
    Time until;
  } last_ordered; // Two threads.
};

// One event, with what it names looked up.
typedef struct {
  const Event *event;
  const Operation *operation;
  uint32_t thread_id;
  ThreadState *thread;
  BlockState *block;
  uint64_t address; // In shared memory, made unique among clusters.
  unsigned size, word_count;
  uint32_t agent; // As whose an access is remembered. For most, that is the thread itself.
} Occurrence;

// What the table of notes holds, and by which two keys.
typedef enum {
  NOTE_WARPGROUP_AGENT, // block, warpgroup
  NOTE_COMMIT_TIME,     // agent, group
  NOTE_MBARRIER,        // cluster, address
  NOTE_ARRIVED_IN,      // mbarrier, thread: one more than a phase
  NOTE_PASSED_AT,       // mbarrier, thread: one more than the time of the phase that it passed
  NOTE_SAW_INIT,        // mbarrier, thread
  NOTE_BYTES_OF_MAPS,   // grid, Mbarrier.maps
  NOTE_EXPECTER_OF_MAPS,
  NOTE_ROUNDS,          // block, number
  NOTE_ROUND_OF_WARP,   // rounds, warp: how often it has come
  NOTE_ROUND_OF_THREAD, // rounds, thread
  NOTE_VISIT,           // block, thread
} NoteKind;

static inline uint32_t noted(const Detector *detector, NoteKind kind, uint32_t a, uint32_t b) {
  return table_get(&detector->notes, (uint64_t)a << 32 | b, kind);
}

static inline void take_note(Detector *detector, NoteKind kind, uint32_t a, uint32_t b,
                             uint32_t value) {
  *table_slot(&detector->notes, (uint64_t)a << 32 | b, kind) = value;
}

// groups.c
GridState *grid_numbered(Detector *detector, uint32_t number);
uint32_t find_block(Detector *detector, uint32_t grid, uint32_t number);
// Fills in the step's thread and block, and makes the barriers that the event counts.
void locate_thread(Detector *detector, Occurrence *step);
// Gives the thread edges from its groups. It must be called before an edge leaves the thread.
void catch_up(Detector *detector, ThreadState *thread);
// The thread will bring what it has learned or fenced to the next barrier of each group up to
// `widest`.
void note_news(Detector *detector, uint32_t thread, Tier widest);
void pass_barrier(Detector *detector, const Occurrence *step);
void await_predecessor(Detector *detector, const Occurrence *step);
// All that the grid has done so far, and all that was ordered before it.
Point whole_grid(Detector *detector, uint32_t number);
Points sources_of(Detector *detector, uint32_t thread, Time time);
Points targets_of(Detector *detector, uint32_t thread);
Reach path_between(Detector *detector, uint32_t earlier, Time time, uint32_t later);
// The narrowest scope that holds both.
Level level_between(const Detector *detector, uint32_t first, uint32_t second);

// channels.c
void publish(Detector *detector, const Occurrence *step, uint32_t cell);
void take_released(Detector *detector, const Occurrence *step, uint32_t cell);
void note_value_read(Detector *detector, const Occurrence *step, uint32_t cell);
void pass_fence(Detector *detector, const Occurrence *step);
uint32_t cell_of(Detector *detector, Word *word, uint64_t address);
// Through which the thread reaches others of that scope. 0 if it was never used.
ActorId channel_of(const Detector *detector, uint32_t cell, Level level, const ThreadState *thread);

// accesses.c
// An aligned access stays in one Line, so its other words follow this one.
Word *word_at(Detector *detector, uint64_t address);
unsigned count_words(uint64_t address, unsigned size);
void check_access(Detector *detector, const Occurrence *step, Word *first);
void note_atomic_result(Detector *detector, const Occurrence *step);

// queues.c
AsyncState *async_state_of(Detector *detector, ThreadState *thread);
uint32_t new_agent(Detector *detector, const Occurrence *step);
void access_asynchronously(Detector *detector, Occurrence *step);
void commit_group(Detector *detector, const Occurrence *step, PtxQueue queue);
void await_groups(Detector *detector, const Occurrence *step, PtxQueue queue);
// Copies that are not meant to be ordered: those of one group or phase, or of two threads' groups.
bool are_fellow_copies(Detector *detector, const Occurrence *step, uint32_t thread, Time time,
                       const Operation *old);
// False if no asynchronous work has a part in it.
bool explain_asynchronous(Detector *detector, const Occurrence *step, uint32_t thread, Time time,
                          Race *race);

// mbarriers.c
uint32_t mbarrier_at(Detector *detector, const Occurrence *step, uint32_t address);
void use_mbarrier(Detector *detector, const Occurrence *step);
// Before and after the accesses of a copy that completes on it.
void begin_delivery(Detector *detector, const Occurrence *step, uint32_t mbarrier);
void end_delivery(Detector *detector, const Occurrence *step, uint32_t mbarrier);

// rounds.c
void count_arrival(Detector *detector, const Occurrence *step, ActorId barrier);

// proxies.c
void pass_proxy_fence(Detector *detector, const Occurrence *step);
// For an earlier access that is ordered before one by the async proxy.
void check_proxies(Detector *detector, const Occurrence *step, uint32_t thread, Time time,
                   uint32_t operation);

// clusters.c
void check_visit(Detector *detector, const Occurrence *step, uint32_t address);
void end_thread(Detector *detector, const Occurrence *step);

// races.c
// An agent stands for its issuer.
Party party_of(const Detector *detector, uint32_t thread, uint32_t operation);
// Whether the thread is sure to come after these, or may by something that is not modelled.
bool may_follow(Detector *detector, Points sources, uint32_t thread);
void keep_race(Detector *detector, Race race);
void report_race(Detector *detector, const Occurrence *step, uint32_t thread, Time time,
                 uint32_t operation, Reach path);
bool is_reported(const Detector *detector, uint32_t first, uint32_t second);

static inline Level level_of(const Operation *operation) {
  return operation->scope == PTX_SCOPE_CTA       ? LEVEL_BLOCK
         : operation->scope == PTX_SCOPE_CLUSTER ? LEVEL_CLUSTER
                                                 : LEVEL_DEVICE;
}

static inline bool is_strong(const Operation *operation) {
  return operation->order != PTX_ORDER_WEAK;
}

static inline bool acquires(const Operation *operation) {
  return operation->order == PTX_ORDER_ACQUIRE || operation->order >= PTX_ORDER_ACQ_REL;
}

static inline bool releases(const Operation *operation) {
  return operation->order >= PTX_ORDER_RELEASE;
}

static inline Party party_in(const Detector *detector, const Occurrence *step) {
  return party_of(detector, step->thread_id, step->event->operation);
}

static inline Point now_at(const Detector *detector, ActorId actor) {
  return (Point){actor, detector->history.now};
}

#endif
