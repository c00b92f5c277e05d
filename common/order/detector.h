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
} Action;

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
  unsigned size;             // Bytes, at most 32. With 0 it only synchronises, as an mbarrier does.
  unsigned roles;            // Role bits.
  uint32_t unused_bytes;     // A bit for each that the compiler added to a read.
  bool outlasts_overwriting; // It is remembered beside a write that is ordered after it.
} Operation;

// Marks an address in shared memory. Its low 32 bits are unique within the cluster.
#define SHARED_ADDRESS (UINT64_C(1) << 63)

typedef struct {
  uint64_t address; // Aligned to the size.
  uint32_t operation, grid;
  uint32_t block;  // The blocks of a cluster have consecutive numbers.
  uint16_t thread; // Within the block, from 0 to 1023.
  uint16_t value;  // A hash of what a write stores.
  // How many barriers of its whole block, and of its whole warp, the thread has passed. Such
  // barriers need no events of their own. A stream may leave these 0, and arrive and depart
  // instead.
  uint32_t block_barriers, warp_barriers;
} Event;

typedef struct {
  unsigned cluster_size;  // In blocks; 1 without clusters.
  bool has_narrow_scopes; // Some fence or strong access has block or cluster scope.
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
} RaceCause;

typedef struct {
  Party first, second;
  uint64_t address;
  bool is_doubtful; // Something that is not modelled may order the two.
  RaceCause cause;
  bool lacks_release, lacks_acquire;
  bool is_fence_narrow;   // A fence was there, with too small a scope.
  Party release, acquire; // Of the hand-off.
} Race;
typedef VEC(Race) Races;

typedef struct Detector Detector;

// On passing `memory_limit` bytes, it forgets the past and goes on. It reserves address space in
// proportion to that limit.
Detector *new_detector(size_t memory_limit);
void free_detector(Detector *detector);
// The listener then hears of every pair that nothing orders, and no race is kept. `is_doubtful`
// says that the search for an order was cut short.
typedef void RaceListener(void *data, Party first, Party second, bool is_doubtful);
void listen_for_races(Detector *detector, RaceListener *listener, void *data);
// Forgets the operations and the grids, and all that they did.
void reset_detector(Detector *detector);
// Each returns the number by which events name it.
uint32_t add_operation(Detector *detector, Operation operation);
uint32_t add_grid(Detector *detector, GridTraits traits);
// All that `earlier` has done so far, and all that was ordered before it, precedes all that `later`
// does from now on. A grid that has no events serves to stand for a point in a stream.
void order_grids(Detector *detector, uint32_t earlier, uint32_t later);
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

// One for each pair of operations, in the order found. It lasts until the next event.
Races races_so_far(const Detector *detector);
// Whether the race is a peek that some thread was seen to make again, atomically or under a lock.
// That is accepted practice, and is known only once the stream has ended.
bool is_checked_peek(const Detector *detector, const Race *race);
// How often the memory limit was passed. A race across such a point is missed.
unsigned times_forgotten(const Detector *detector);

#endif
