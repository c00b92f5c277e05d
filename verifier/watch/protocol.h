// What passes between the runner and the library that it injects into each CUDA process: messages
// on a socket, and a board of shared memory whose first part the GPU sees too.
#ifndef CUDALINT_WATCH_PROTOCOL_H
#define CUDALINT_WATCH_PROTOCOL_H

#include "common/base/arena.h"
#include "common/order/ranges.h"
#include "common/order/streams.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Names the runner's socket, in Linux's abstract namespace.
#define SOCKET_VARIABLE "CUDALINT_SOCKET"
// A byte array in each rewritten module, whose size is the module's number. That a launched kernel
// has it beside it proves that the driver took our text.
#define MODULE_NUMBER_SYMBOL "__cudalint_module"
// In each module that logs: where the log's state lies in device memory, or 0 to log nothing.
#define LOG_POINTER_SYMBOL "__cudalint_log_pointer"
// These two are in the module that MESSAGE_LOG asks for.
#define LOG_STATE_SYMBOL "__cudalint_log_state"
#define MARKER_KERNEL "__cudalint_marker"
// What neither back end models.
#define EARLY_LAUNCHES "an early start by a graph's edge or by an event"
// The name of the threads that CUPTI starts, which tells them from the program's own.
#define CUPTI_THREAD_NAME "cudalint-cupti"

typedef enum {
  MESSAGE_HELLO,   // The answer is MESSAGE_BOARD.
  MESSAGE_BOARD,   // number: whether this run logs for races; body: the path to map.
  MESSAGE_TROUBLE, // body: why this process cannot be watched in full.
  // body: what it uses that may hide a fault; number: whether that also gives order unseen.
  MESSAGE_UNMODELLED,
  // A module load is this exchange, in order. The runner may end it at once with MESSAGE_KEEP.
  MESSAGE_IMAGE,     // number: the board's address; body: what the program is loading.
  MESSAGE_KERNELS,   // body: the names of the kernels that will get probes, each ended by a NUL.
  MESSAGE_REGISTERS, // body: an int for each, the registers that it needs as built; 0 if unknown.
  MESSAGE_PTX,       // body: the text to load instead.
  MESSAGE_LOADED,    // number: the driver's status; body: its log.
  MESSAGE_KEEP,
  MESSAGE_LINKED, // The program loads a module that was built with -rdc.
  MESSAGE_KERNEL, // number: a work id; body: a KernelRecord, then the kernel's name.
  MESSAGE_WORK,   // number: a work id whose kernels have all been sent; body: a WorkRecord.
                  // The rest come only in a run that logs.
  MESSAGE_LOG,    // number: the board's address. The answer is MESSAGE_PTX, with the marker kernel.
  MESSAGE_ORDER,  // body: an OrderRecord.
  MESSAGE_MEMORY, // body: a MemoryRecord.
  MESSAGE_TRANSFER, // body: a TransferRecord. Log.transfers counts it before it is sent.
  MESSAGE_STACK,    // body: a line for each frame, with its address in hexadecimal and its file.
  MESSAGE_STEP,     // body: a HostStep.
} MessageKind;

typedef struct {
  MessageKind kind;
  uint64_t number;
  const char *body; // A received one is aligned, and followed by a NUL.
  size_t size;
} Message;

// The socket, or -1.
int connect_to_runner(void);
bool send_message(int socket, Message message);
bool send_text(int socket, MessageKind kind, uint64_t number, const char *text);
bool receive_message(Arena *arena, int socket, Message *message);

typedef struct {
  uint32_t grid[3], block[3];
  uint32_t is_cooperative;
  uint32_t cluster[3];   // Only the simulator fills it in.
  uint32_t starts_early; // By programmatic stream serialisation.
  uint32_t module;       // Its number if the kernel lies in a rewritten module, or 0.
  // In a graph, a bit for each of its first kernels that is known not to come before this one.
  uint64_t unordered_kernels;
} KernelRecord;

// Work is something that a stream can run: a launch of one shape, a graph, a copy, a host function.
typedef struct {
  int32_t device;
  uint32_t is_chain;         // A graph whose nodes run one at a time.
  uint32_t has_other_work;   // It holds more than kernels and quick graph nodes.
  uint32_t has_hidden_order; // A graph with nodes that reach outside it, such as those of events.
  uint32_t has_transfers;    // A graph with copies or fills.
  char api[48];
} WorkRecord;

typedef struct {
  uint64_t address, size;
  uint64_t is_on_host; // Pinned or managed.
} MemoryRecord;

// What a copy, a fill or the host is about to touch. It may pass order on, as a flag does.
typedef struct {
  MemoryRange written, read;
} TransferRecord;

typedef enum {
  DEED_NONE, // It only gives order.
  DEED_LAUNCH,
  DEED_COPY,
  DEED_FILL,
  DEED_ALLOCATION, // In a stream's order, as is the next.
  DEED_FREE,
  DEED_RELEASE, // cudaFree, which waits for the device unless the memory is a pool's.
  DEED_HOST_ACCESS,
} StepDeed;

// Something that the host does or enqueues. The serial number of a launch is the back end's own.
typedef struct {
  OrderRecord order;
  StepDeed deed;
  uint32_t stack;           // They are numbered from 1, as they are sent.
  MemoryRows written, read; // Pageable memory is left out. Of what is freed, only the address.
  uint64_t is_to_host;
} HostStep;

// Stands for all work that has no id of its own. The runner knows nothing of it.
enum { UNKNOWN_WORK = 1 };

enum {
  MAX_WAITS = 4096,
  MAX_FINDINGS = 16384,
  MAX_STREAMS = 4096,
  MAX_THREADS = 1024,
  MAX_WORKS = 1 << 18,
  SAMPLES_PER_WAIT = 32,
};

// Any other value of `command` but 0 is the number of a survey, which each waiter answers once.
#define COMMAND_LEAVE UINT32_MAX

typedef struct {
  uint32_t survey;
  uint32_t block[3], thread; // `thread` is the linear index in the block.
  uint64_t address;
  uint64_t seen;           // What the loop's read gave in its latest turn.
  uint64_t reread, actual; // For a weak read: the same read again, and then a volatile one.
} WaitSample;

// Written by the threads that make no progress in one loop.
typedef struct {
  uint32_t pulse;    // Changes about once a millisecond while there are any.
  uint32_t activity; // Changes when they learn that some thread of the module did make progress.
  uint64_t count;    // The survey number, above the 32 bits that count its answers.
  WaitSample samples[SAMPLES_PER_WAIT];
} WaitSlot;

// Where a warp of one of a grid's first or last blocks stands, in a kernel with named barriers.
typedef struct {
  _Alignas(16) uint32_t grid;
  uint32_t barrier; // At which the whole warp waits; or 0, or WARP_HAS_ENDED.
  uint32_t passed;  // How many it has come to.
  uint32_t block;
} WarpPost;
#define WARP_HAS_ENDED UINT32_MAX
enum { POSTING_BLOCKS = 4, POSTS_OF_A_BLOCK = 32 };

typedef struct {
  uint32_t command;
  WarpPost posts[POSTING_BLOCKS][POSTS_OF_A_BLOCK];
  uint32_t reached[MAX_FINDINGS];
  // Each stream writes here before and after its work: a serial number, above the 32 bits that hold
  // the id of the work that runs, or 0.
  uint64_t streams[MAX_STREAMS];
  WaitSlot waits[MAX_WAITS];
} Signals;

typedef struct {
  atomic_int id;
  _Atomic double blocked_since; // 0 unless it is inside a call that waits for the GPU.
} HostThread;

typedef struct {
  atomic_ulong launches;
  atomic_int refusal; // The status of a launch that the driver turned down.
  atomic_int fault;   // The status that ended the context while this work ran.
} WorkTally;

enum { FIRST_TARGET_WITH_LOG = 70, FIRST_TARGET_WITH_CLUSTERS = 90 };
enum { PROBE_BEGIN = 1, PROBE_END, FIRST_PROBE };
enum {
  LOG_SIZE_BITS = 21,
  LOG_SIZE = 1 << LOG_SIZE_BITS,
  LOG_TAG_SHIFT = 24,
  LOG_NUMBER_MASK = (1 << LOG_TAG_SHIFT) - 1,
  LOG_CLUSTER_SHIFT = 10,
  SWITCH_OF_ALL = 63,
};

// An asynchronous instruction logs a record for each operand, whose value is its PtxPart. The top
// bit of a descriptor would be taken for a mark, so it travels in one that is unused.
enum { LAST_OPERAND = 1 << 8, TOP_OF_DESCRIPTOR = 61 };

// An Event, as the GPU writes it: in two halves, each with a tag above a number. The tag counts the
// laps of the ring.
typedef struct {
  uint64_t address;
  uint32_t probe;
  uint16_t value;
  uint16_t thread; // Below the size of its cluster.
  uint32_t block;
  uint32_t grid; // %gridid
  uint32_t block_barriers, warp_barriers;
} LogRecord;
enum { HALF_RECORD = sizeof(LogRecord) / 2 };

typedef struct {
  _Alignas(1 << 16) _Atomic uint64_t taken; // How many records the runner has read.
  _Atomic uint64_t switches;                // A bit for each finding whose probes are off.
  uint32_t first_allowance, least_allowance, allowance_step; // Logarithms.
  _Alignas(1 << 8) _Atomic uint64_t transfers;
  // Apart, so that what the lanes of a warp write crosses the bus together.
  _Alignas(1 << 12) uint32_t halves[2][LOG_SIZE][HALF_RECORD / sizeof(uint32_t)];
} Log;

typedef struct {
  _Alignas(1 << 16) volatile Signals signals;
  // Aligned so that pinning `signals` takes whole pages.
  _Alignas(1 << 16) atomic_bool shares_memory; // With another process or GPU.
  atomic_bool registers_memory;                // Such memory may be mapped in another process too.
  _Atomic double queried_at; // When the host last asked whether work had finished.
  atomic_uint thread_count;
  HostThread threads[MAX_THREADS];
  WorkTally works[MAX_WORKS];
  Log log; // Only a run that logs touches it.
} Board;

#endif
