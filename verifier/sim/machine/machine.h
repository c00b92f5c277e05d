// The simulated GPU. A warp is a set of paths, each a set of lanes at one instruction.
#ifndef CUDALINT_MACHINE_H
#define CUDALINT_MACHINE_H

#include "common/order/store.h"
#include "verifier/judge/recorder.h"
#include "verifier/sim/code/scalars.h"
#include "verifier/sim/machine/made_up.h"
#include "verifier/sim/protocol.h"

#include <sys/types.h>

// A multiplier that mixes bits well.
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

typedef uint32_t Lanes;
#define EACH_LANE(lane, lanes)                                                                     \
  for (Lanes left_##lane = (lanes), lane;                                                          \
       left_##lane && (lane = (Lanes)__builtin_ctz(left_##lane), true);                            \
       left_##lane &= left_##lane - 1)

typedef struct {
  MemoryRecord record;
  bool is_freed, is_variable, is_tainted;
  uint32_t toucher; // That of the memory, when it was last looked up.
} Allocation;

typedef struct BorrowedPage BorrowedPage;

typedef struct {
  char *bytes;
  uint64_t base; // The address that the program has for them.
  uint64_t span, top, in_use;
  bool has_taint;
  VEC(Allocation) allocations; // In rising order.
  size_t recent;
  uint32_t toucher;             // The serial number of a grid.
  pid_t process;                // That holds what is registered.
  VEC(MemoryRecord) registered; // Of the program's own memory.
  VEC(BorrowedPage *) borrowed; // Copies of some of that, which last for one share of work.
  size_t borrowed_count;
  MadeUpMemory *made_up; // If set, it serves all global addresses that no allocation holds.
} Memory;

typedef struct PendingSum PendingSum;

// One call, by the lanes that made it together.
typedef struct CallFrame {
  const Code *code;
  struct CallFrame *caller;
  const SimOp *call;
  Lanes lanes;          // That are still inside.
  uint32_t base, depth; // The base is where its own memory starts in each lane's stack.
  PendingSum *sums;     // For each row; NULL until it has issued a wgmma.
  Row registers[];
} CallFrame;

typedef enum {
  PATH_RUNS,
  PATH_AT_JOIN,
  PATH_AT_BARRIER,
  PATH_AT_COLLECTIVE,
  PATH_IS_HELD, // It tries its operation again in each turn.
} PathState;
enum { MOST_JOINS = 40, BARRIER_COUNT = 16 };

typedef struct {
  Lanes lanes;
  uint32_t pc;
  CallFrame *frame;
  uint8_t state;
  uint8_t join;    // The innermost that it is bound for; 0 for none.
  uint8_t barrier; // That it waits at.
} LanePath;

// Where lanes that a branch has parted wait for each other. It is free if it has no lanes.
typedef struct {
  Lanes lanes;
  uint32_t pc;
  const CallFrame *frame;
  uint8_t outer;
} Join;

// A lane's latest turn of a waiting loop.
typedef struct {
  uint64_t state;
  uint32_t survey, repeats;
} Lap;

typedef struct {
  const SimOp *op;
  uint64_t address, seen, actual;
} PolledWord;

typedef struct {
  uint32_t probe;
  uint64_t address, value;
} LoggedRead;

// The inputs of an asynchronous instruction in one lane. Addresses are generic.
typedef struct {
  uint64_t of[PTX_PARTS + MOST_DIMENSIONS];
} AsyncInputs;

// One that has been issued, and has not landed.
typedef struct {
  const SimOp *op;
  unsigned lane;
  uint32_t group;
  AsyncInputs inputs;
} PendingCopy;

// Where a warp's wgmma instructions stand. Their groups are numbered from 0.
typedef struct {
  bool are_pending;
  uint32_t latest_group, finished_groups;
  const PtxStatement *latest_wait;
} Products;

typedef struct ThreadBlock ThreadBlock;
typedef struct Screen Screen;

typedef struct {
  ThreadBlock *block;
  unsigned index;
  Lanes alive;
  LanePath paths[WARP_SIZE]; // In lock step, the last that can run does.
  unsigned path_count;
  Join joins[MOST_JOINS];
  unsigned join_count;     // One past the last in use.
  unsigned steps;          // In this turn.
  unsigned turns_in_a_row; // That ran out while lanes waited at a join.
  unsigned times_held_back;
  char *stacks;
  uint32_t stack_size; // Of one lane.
  Lanes at_barrier[BARRIER_COUNT];
  Lanes at_cluster_barrier;
  bool has_triggered; // It lets the next grid start.
  VEC(PendingCopy) copies;
  uint32_t commits[PTX_QUEUES][WARP_SIZE];
  Products products;

  Lanes moved, idle, keeping;    // The first two since the survey began.
  const SimOp *waits[WARP_SIZE]; // The turn at which each idle lane was seen.
  Lap laps[LAP_LEVELS][WARP_SIZE];
  PolledWord polls[WARP_SIZE];

  uint32_t block_barriers[WARP_SIZE], warp_barriers[WARP_SIZE];
  LoggedRead logged[WARP_SIZE];
} Warp;

typedef struct {
  SeenLaunch *launch;
  Executable *executable;
  uint32_t serial, number; // The number is the recorder's.
  char *parameters;
  uint32_t shared_size, dynamic_shared;
  uint32_t predecessor; // The serial number of the grid that it may overlap; or 0.
  uint64_t workspace;   // Of a cooperative launch.
  uint64_t started;     // How many of its blocks have.
  size_t wanted;        // How many blocks to keep resident, if there is room.
  VEC(ThreadBlock *) blocks;
  uint64_t steps; // Of its warps.
  unsigned depth; // How many launches from the device led to it.
} Grid;

typedef struct {
  unsigned expected; // Threads; 0 for all.
  unsigned voters, votes;
  unsigned warps_gone_on;
} Barrier;

struct ThreadBlock {
  Grid *grid;
  uint64_t rank;   // In the grid, with x running fastest.
  uint32_t number; // The same, but cluster by cluster.
  uint32_t id;     // Among all of the run.
  unsigned rank_in_cluster;
  ThreadBlock *cluster[LARGEST_CLUSTER]; // Its blocks are freed together.
  Arena arena;
  char *shared;
  Screen *screen; // NULL if its accesses to that are logged.
  Barrier barriers[BARRIER_COUNT];
  unsigned used_barriers; // A bit for each.
  unsigned warp_count, warps_alive;
  Warp warps[];
};

// A span of time in which we look for proof that nothing can change any more.
typedef struct {
  uint32_t number;
  bool is_open, is_confirming;
  uint64_t quiet_rounds, next_start;
  Table words; // Those that were read, and those that were changed.
} Survey;

// An mbarrier that awaits tensor copies whose maps are made up.
typedef struct {
  ThreadBlock *block;
  uint32_t offset;
} OpenPhase;

// A launch from the device. It has the serial number of the host's launch that led to it.
typedef struct {
  SimModule *module;
  const PlannedKernel *kernel;
  KernelRecord record;
  uint64_t parameters; // Their address.
  uint32_t serial, dynamic_shared;
  unsigned depth;
  bool is_launched, is_tail;
} ChildLaunch;

typedef struct ReadNote ReadNote;
typedef struct Crew Crew;

// A load or a store of one warp, as the recorder needs it.
typedef struct {
  const SimOp *op;
  Lanes lanes;
  bool may_be_spared;
  uint32_t grid, block, block_id;
  unsigned warp;
  Row addresses; // As the judge has them.
  uint16_t values[WARP_SIZE];
  uint32_t block_barriers[WARP_SIZE], warp_barriers[WARP_SIZE];
} LoggedRow;

typedef struct {
  enum { ENTRY_OF_EVENT, ENTRY_OF_ROW, ENTRY_OF_COUNT } kind;
  uint32_t probe, count;
} JournalEntry;

// What another thread of the simulator has for the recorder, in order.
typedef struct {
  Arena *arena;
  VEC(JournalEntry) entries;
  VEC(Event) events;
  VEC(LoggedRow) rows;
  MemoryRange stray;
} Journal;

typedef struct {
  Arena *arena;
  Observation *observation;
  Recorder *recorder; // NULL unless the run logs.
  Journal *journal;   // If set, it stands between the two.
  unsigned jobs;      // How many cores it may use; 0 if it has no crew.
  Crew *crew;
  const Report *report;
  Schedule schedule;
  uint64_t seed, random;
  Memory memory;
  VEC(Grid *) grids; // Those that run, the oldest first.
  VEC(uint32_t) ended;
  VEC(ChildLaunch) children; // That have not started.
  uint32_t blocks_made;
  uint64_t time, round_time; // In nanoseconds, which are also its cycles.
  uint64_t changes;          // How often memory has changed.
  uint64_t exits, rounds_since_block_ended;
  uint64_t instructions; // Counted for each thread.
  bool host_waits;
  bool has_unrepeatable_effect; // A thread has read a clock, printed or allocated.
  bool has_yielded;             // In this round, some lanes have waited for others to act.
  bool has_spent_turn;          // And some warp could have gone on.
  unsigned quiet_rounds;
  VEC(OpenPhase) open_phases; // The oldest first.
  unsigned missing_rank;      // A block that a thread named, and its cluster does not have; or 0.
  const PtxStatement *tensor_memory; // A use of it that was passed over.
  Survey survey;
  ReadNote *read_notes;
  Arena scratch; // For what no verdict needs.
  VEC(char) printed;
  Grid *lacking_grid;
  int fault;
  bool has_stopped; // By a fault, or for a lack.
} Machine;

#define EACH_WARP(warp, machine)                                                                   \
  EACH (grid_of_##warp, (machine)->grids)                                                          \
    EACH (block_of_##warp, (*grid_of_##warp)->blocks)                                              \
      for (Warp *warp = (*block_of_##warp)->warps;                                                 \
           warp < (*block_of_##warp)->warps + (*block_of_##warp)->warp_count; warp++)

static inline uint64_t *row_of(const CallFrame *frame, RegisterSlot slot) {
  return slot >= 0 ? (uint64_t *)frame->registers[slot] : frame->code->constants[~slot];
}

static inline const SimOp *op_at(const LanePath *path) {
  return &path->frame->code->ops.items[path->pc];
}

static inline unsigned thread_of(const Warp *warp, unsigned lane) {
  return warp->index * WARP_SIZE + lane;
}

// One operation, for the lanes that take part in it.
typedef struct {
  Machine *machine;
  Warp *warp;
  CallFrame *frame;
  const SimOp *op;
  Lanes lanes;
} Step;

static inline Window window_of(uint64_t address) {
  return (Window)(address >> WINDOW_SHIFT);
}

// Of the block that owns an address in shared memory.
static inline unsigned rank_of_owner(const ThreadBlock *block, uint64_t address) {
  unsigned mark = (uint32_t)address >> RANK_SHIFT;
  return mark ? mark - 1 : block->rank_in_cluster;
}

// memory.c
// 0 if there is no room.
uint64_t allocate(Machine *machine, uint64_t size, bool is_on_host);
bool release(Machine *machine, uint64_t address);
// NULL if no live allocation holds the address.
Allocation *find_allocation(Memory *memory, uint64_t address);
// NULL, with the machine stopped, if the lane may not touch these bytes.
char *bytes_at(const Step *step, unsigned lane, uint64_t address, unsigned size);
void stop_with_fault(const Step *step, unsigned lane, int status, const char *deed);
void stop_for_lack(Machine *machine, const char *what);

// registered.c
void register_memory(Machine *machine, MemoryRecord record);
void unregister_memory(Memory *memory, uint64_t address);
// NULL unless the bytes are registered.
char *registered_bytes(Machine *machine, uint64_t address, unsigned size);
void return_registered_memory(Machine *machine);

// textures.c
void run_texture(const Step *step);

// accesses.c
void run_access(const Step *step);
void log_gated_read(const Step *step);

// rows.c
Lanes lanes_set_in(const uint64_t *row);
void narrow_row(uint32_t *to, const uint64_t *from);
void copy_lanes(uint64_t *to, const uint64_t *from, Lanes lanes);
// Of the lines of memory, one in 2 to the power `level` is in the sample.
Lanes lanes_in_sample(const uint64_t *addresses, uint64_t base, uint64_t salt, unsigned level);
// `size` is of one element. False, with nothing done, if the lanes must go one by one.
bool run_row_access(const Step *step, unsigned size);

// A kernel's first accesses are all logged, which shows each pair of lines that race.
static inline bool may_spare_events(const Executable *executable) {
  enum { LOGGED_IN_FULL = 1 << 16 };
  return executable->has_plain_order && executable->events > LOGGED_IN_FULL;
}

// screen.c
void choose_screen(Machine *machine, ThreadBlock *block);
// For a load or a store that is about to be made in a block that is screened. False if it is to be
// logged, as is all from now on.
bool passes_screen(const Step *step, const uint64_t *addresses, unsigned size);

// repeats.c
Lanes readers_to_log(Machine *machine, const LoggedRow *row);

// async.c. False if the lanes must wait.
bool run_async(const Step *step);
AsyncInputs async_inputs_of(const Step *step, unsigned lane);

// mbarriers.c
void run_mbarrier(const Step *step, unsigned lane, const AsyncInputs *inputs);
void count_pending(const Step *step);
// `bytes` is 0 for a copy whose size is not known.
void deliver_bytes(const Step *step, unsigned lane, uint64_t mbarrier, uint32_t bytes);
// Takes it that the copies of the oldest such phase have all come. False if there is none.
bool complete_open_phase(Machine *machine);

// copies.c
void issue_copy(const Step *step, unsigned lane, const AsyncInputs *inputs);
// Those of the step's lanes in that queue, but for the latest `spared` groups.
void land_copies(const Step *step, PtxQueue queue, uint32_t spared);
// `update` is NULL unless the bytes are combined with those that are there.
void move_bytes(const Step *step, unsigned lane, uint64_t to, uint64_t from, unsigned size,
                const SimOp *update);

// tensors.c
// NULL, with the machine stopped, if the copy's map is none.
const TensorMap *tensor_map_of(const Step *step, unsigned lane, const AsyncInputs *inputs);
uint32_t size_of_box(const TensorMap *map);
void move_box(const Step *step, unsigned lane, const AsyncInputs *inputs, uint64_t shared);
// Its side in global memory.
void log_box(const Step *step, unsigned lane, const TensorMap *map, const AsyncInputs *inputs);

// clusters.c
// False if the lanes must wait.
bool pass_cluster_barrier(const Step *step);
void recount_cluster(ThreadBlock *block);
bool is_cluster_alive(const ThreadBlock *block);
// Where the block with that number lies in the grid.
uint64_t rank_in_grid(const KernelRecord *shape, uint64_t number);

// matrices.c
void run_matrix(const Step *step);

// sums.c
void issue_sums(const Step *step);
void await_sums(const Step *step, uint32_t spared);
// Before each operation of a warp whose products are pending.
void follow_sums(const Step *step);

// events.c
void log_event(const Step *step, uint32_t probe, unsigned lane, uint64_t address, uint64_t value);
// `value` is what it stored or else read. A read that only repeats the last is left out.
void log_access(const Step *step, unsigned lane, uint64_t address, uint64_t value,
                bool has_changed);
// For a load or a store that has only a probe before it.
void log_row(const Step *step, const uint64_t *addresses, unsigned size);
// For accesses that the screen has found harmless.
void log_count(const Step *step);
// Empties it, and returns how many events its rows gave.
uint64_t read_journal(Machine *machine, Journal *journal);
// As the judge has addresses.
uint64_t address_for_judge(const Step *step, uint64_t address);
Event event_of(const Step *step, uint32_t probe, unsigned lane);
void log_async(const Step *step, unsigned lane, const AsyncInputs *inputs);
void log_arrival(const Step *step);
void log_departure(const Step *step);

// specials.c
void read_special(const Step *step);

// calls.c. Both move the path on.
void run_call(const Step *step, LanePath *path);
void run_leave(const Step *step, LanePath *path);
CallFrame *enter_frame(Warp *warp, const Code *code, CallFrame *caller, Lanes lanes);
void abandon_frames(CallFrame *frame, Lanes lanes);
void *place_of(const Warp *warp, const CallFrame *frame, Passed passed, unsigned lane);

// children.c
uint64_t prepare_child(const Step *step, unsigned lane);
uint64_t launch_child(const Step *step, unsigned lane);
// Removes the one that is next in line. False if none with that serial number is left.
bool take_child(Machine *machine, uint32_t serial, ChildLaunch *child);

// library.c
uint64_t argument_of(const Step *step, unsigned lane, size_t index);
// False if the function is not one that the driver provides.
bool run_library_call(const Step *step, const char *name);

// paths.c. These may move the warp's paths.
// The lanes become a path of their own, at the end, unless they are all of the path.
LanePath *split_off(Warp *warp, LanePath *path, Lanes lanes);
void expect_join(Warp *warp, LanePath *path, uint32_t pc);
void settle_paths(Warp *warp);
// Lets the lanes at the innermost join go on without the rest. False if none wait at one.
bool give_up_join(Warp *warp);
void end_path(Warp *warp, LanePath *path);

// syncs.c. The first two leave the path waiting, or moved on.
void arrive_at_barrier(const Step *step, LanePath *path);
void arrive_at_collective(const Step *step, LanePath *path);
// Completes the collectives that waited only for lanes of this warp that have ended.
void recount_arrivals(Machine *machine, Warp *warp);

// warps.c
void run_warp(Machine *machine, Warp *warp, unsigned quantum);
uint64_t next_random(Machine *machine);

// blocks.c
enum { SHORTEST_TURN = 32, LONGEST_TURN = 1024 };
void start_cluster(Machine *machine, Grid *grid);
// Gives each warp a turn. Returns their steps, and one more for each.
uint64_t run_block(Machine *machine, ThreadBlock *block);
void land_last_copies(Machine *machine, ThreadBlock *block);
void free_block(Machine *machine, ThreadBlock *block);

// crew.c
bool suits_crew(const Machine *machine);
// Does a share of the one grid that runs.
void run_crew(Machine *machine);

// grids.c
void start_grid(Machine *machine, Grid grid);
typedef enum { MACHINE_GOES_ON, MACHINE_IS_STALLED } Progress;
// Returns once a grid has ended, or after a share of work.
Progress run_grids(Machine *machine);
// NULL if that grid has ended.
const Grid *predecessor_of(const Machine *machine, const Grid *grid);
// It counts as ended from the next round on.
void abandon_grid(Machine *machine, Grid *grid);
void drop_grids(Machine *machine);
void free_scratch(Machine *machine);

// progress.c
// Returns whether each lane is where it was a turn ago.
bool pass_turn(const Step *step);
void note_touch(const Step *step, uint64_t address, unsigned size, bool has_changed);
void restart_survey(Machine *machine);
// After a round in which no thread began or ended. Returns whether no thread can get any further.
bool proves_stall(Machine *machine);

// stalls.c. After such a proof: who waits where.
Stall gather_stall(Arena *arena, Machine *machine);
// Tells the observation of the threads that are in no loop.
void note_blockage(const Machine *machine);

#endif
