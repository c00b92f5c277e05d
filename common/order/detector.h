// Finds races in a stream of events, by the PTX memory model. Where the stream cannot show what
// happened, it assumes more order, so every race that it reports is real.
//
// The stream's order must agree with the run: a release comes before it can be seen, and an acquire
// after it has read. So an atomic whose result is used is two events, an update and then a result.
#ifndef CUDALINT_ORDER_DETECTOR_H
#define CUDALINT_ORDER_DETECTOR_H

#include "common/order/ranges.h"
#include "common/ptx/ptx.h"

typedef enum {
  ACTION_READ,
  ACTION_WRITE,
  ACTION_UPDATE, // The write of an atomic.
  ACTION_RESULT, // The read of an atomic. It is not checked as an access.
  ACTION_FENCE,
  // At a barrier of a warp (PTX_SCOPE_NONE), a block or a cluster, which the address names.
  ACTION_ARRIVE,
  ACTION_DEPART,
  ACTION_UNKNOWN, // It may synchronise in a way that is not modelled.
  ACTION_COMMIT,
  ACTION_AWAIT_GROUPS, // The number says how many may stay pending.
  // These are on the mbarrier at the address. The number is of arrivals, of bytes, or a parity.
  ACTION_TRACK,
  ACTION_INIT,
  ACTION_COUNT,
  ACTION_DROP, // Later phases count that many arrivals less.
  ACTION_EXPECT,
  ACTION_DELIVER,
  ACTION_PASS, // A test that succeeded.
  ACTION_PROXY_FENCE,
  ACTION_AWAIT_GRID,
  ACTION_EXIT, // Needed only where blocks reach each other's shared memory.
} Action;

// Numbers of events: a wait for all work, committed or not; a test that names no parity.
enum { ALL_GROUPS = INT32_MAX, ANY_PARITY = 2 };

// What a finding says of an operation.
typedef enum {
  ROLE_DATA = 1 << 0, // It is guarded by a lock, so volatile does not excuse it or order anything.
  ROLE_ACQUIRE = 1 << 1, // It takes a lock, so a relaxed read of that word needs its fence.
  ROLE_RELEASE = 1 << 2,
} Role;

// One instruction.
typedef struct {
  Action action;
  PtxOrder order;
  PtxScope scope;
  unsigned size;             // Bytes, at most 32; for an asynchronous access, see Event.
  unsigned roles;            // Role bits.
  uint32_t unused_bytes;     // A bit for each that the compiler added to a read.
  bool outlasts_overwriting; // It is remembered beside a write that is ordered after it.
  PtxQueue queue;            // Makes an access asynchronous.
  PtxSpace space; // Of an access by the async proxy, or of a proxy fence; generic for all.
  bool is_async_proxy;
  bool is_unsized;   // A tensor copy whose box is not known. Only its start is watched.
  bool is_in_flight; // A read whose value is first used after an arrival on an mbarrier.
} Operation;

// Marks an address in shared memory. Its low 32 bits are unique within the cluster: as on an H100,
// they hold the rank of the block that owns it.
#define SHARED_ADDRESS (UINT64_C(1) << 63)
enum { RANK_SHIFT = 24, LARGEST_CLUSTER = 16, SMALLEST_BOX = 16 };

typedef struct {
  uint64_t address; // Aligned to the size.
  uint32_t operation, grid;
  uint32_t block;  // The blocks of a cluster have consecutive numbers.
  uint16_t thread; // Within the block, from 0 to 1023.
  uint16_t value;  // A hash of what a write stores; for an arrival, its count of threads or 0.
  // How many barriers of its whole block, and of its whole warp, the thread has passed. Such
  // barriers need no events of their own. A stream may leave these 0, and arrive and depart
  // instead.
  uint32_t block_barriers, warp_barriers;
  // The length of an asynchronous access, or what tells an unsized one's map from others; the
  // number of a barrier that has a count; or see Action.
  uint32_t number;
  uint32_t mbarrier; // On which an access completes. A write delivers its length there.
} Event;

typedef struct {
  unsigned cluster_size;  // In blocks; 1 without clusters.
  bool has_narrow_scopes; // Some fence or strong access has block or cluster scope.
  unsigned block_size;
} GridTraits;

typedef struct {
  uint32_t operation, grid, block, thread;
} Party;

typedef enum {
  CAUSE_NO_HAND_OFF,        // Nothing passed from one thread to the other.
  CAUSE_NARROW_ATOMICS,     // Both are strong, but one's scope leaves out the other's thread.
  CAUSE_RELEASED_TOO_EARLY, // Another thread of the first one's block released without waiting for
                            // it.
  CAUSE_FENCES,             // There was a hand-off, which lacks what the next two fields say.
#define CAUSE(name, rule, fault, advice) CAUSE_##name,
#include "common/order/causes.def"
#undef CAUSE
  RACE_CAUSES
} RaceCause;

typedef struct {
  Party first, second;
  uint64_t address;
  bool is_doubtful; // Something that is not modelled may order the two.
  RaceCause cause;
  bool lacks_release, lacks_acquire;
  bool is_fence_narrow; // A fence was there, with too small a scope.
  // Of the hand-off. For asynchronous work, the commit or the init, and the latest wait; an
  // operation of 0 stands for none.
  Party release, acquire;
  uint32_t counts[2]; // Those of a barrier that do not match; the second may be 0.
} Race;
typedef VEC(Race) Races;

typedef struct Detector Detector;

// On passing `memory_limit` bytes, it forgets the past and goes on. It reserves address space in
// proportion to that limit.
Detector *new_detector(size_t memory_limit);
void free_detector(Detector *detector);
// The listener then hears of every race, with no hand-off explained, and none is kept.
typedef void RaceListener(void *data, const Race *race);
void listen_for_races(Detector *detector, RaceListener *listener, void *data);
// Forgets the operations and the grids, and all that they did.
void reset_detector(Detector *detector);
// Each returns the number by which events name it.
uint32_t add_operation(Detector *detector, Operation operation);
uint32_t add_grid(Detector *detector, GridTraits traits);
// All that `earlier` has done so far, and all that was ordered before it, precedes all that `later`
// does from now on. A grid that has no events serves to stand for a point in a stream.
void order_grids(Detector *detector, uint32_t earlier, uint32_t later);
// `later` starts once `earlier` has, and each of its threads waits for that by ACTION_AWAIT_GRID.
void start_early(Detector *detector, uint32_t earlier, uint32_t later);
// All that has happened precedes all that will.
void forget_past(Detector *detector);
// The host can read these addresses, and may pass on what a strong write to them releases.
void add_host_memory(Detector *detector, uint64_t address, uint64_t size);
// All that precedes the grid, and all that it has done, precedes whatever follows a later strong
// read of these addresses: a copy or the host may set a flag there.
void signal_through(Detector *detector, uint32_t grid, MemoryRange range);
// All that was released through these addresses precedes all that the grid does from now on: a copy
// may have shown a flag to the host.
void take_signals(Detector *detector, MemoryRange range, uint32_t grid);
void add_event(Detector *detector, const Event *event);

// Where an mbarrier stands. Its operations are the latest of each kind, or 0.
typedef struct {
  uint32_t phase, count;
  int32_t pending; // Arrivals.
  int64_t expected_bytes, delivered_bytes;
  uint32_t init, arrival, expectation, copy;
} MbarrierState;
// False if its init was not seen.
bool look_at_mbarrier(const Detector *detector, uint32_t grid, uint32_t block, uint32_t address,
                      MbarrierState *state);

// One for each pair of operations, in the order found. It lasts until the next event.
Races races_so_far(const Detector *detector);
// Whether the race is a peek that some thread was seen to make again, atomically or under a lock.
// That is accepted practice, and is known only once the stream has ended.
bool is_checked_peek(const Detector *detector, const Race *race);
// How often the memory limit was passed. A race across such a point is missed.
unsigned times_forgotten(const Detector *detector);

#endif
