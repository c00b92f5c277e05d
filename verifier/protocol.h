// What passes between the runner and the library that it injects into each CUDA process: messages
// on a socket, and a board of shared memory whose first part the GPU sees too.
#ifndef CUDALINT_PROTOCOL_H
#define CUDALINT_PROTOCOL_H

#include "common/arena.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Names the runner's socket, in Linux's abstract namespace.
#define SOCKET_VARIABLE "CUDALINT_SOCKET"
// A byte array in each rewritten module, whose size is the module's number. That a launched kernel
// has it beside it proves that the driver took our text.
#define MODULE_NUMBER_SYMBOL "__cudalint_module"
// The name of the threads that CUPTI starts, which tells them from the program's own.
#define CUPTI_THREAD_NAME "cudalint-cupti"

typedef enum {
  MESSAGE_HELLO,   // The answer is MESSAGE_BOARD.
  MESSAGE_BOARD,   // body: the path to map.
  MESSAGE_TROUBLE, // body: why this process cannot be watched in full.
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
} MessageKind;

typedef struct {
  MessageKind kind;
  uint64_t number;
  const char *body; // A received one is aligned, and followed by a NUL.
  size_t size;
} Message;

bool send_message(int socket, Message message);
bool send_text(int socket, MessageKind kind, uint64_t number, const char *text);
bool receive_message(Arena *arena, int socket, Message *message);
// Seconds on a clock that all processes share.
double monotonic_time(void);

typedef struct {
  uint32_t grid[3], block[3];
  uint32_t is_cooperative;
  uint32_t module; // Its number if the kernel lies in a rewritten module, or 0.
} KernelRecord;

// Work is something that a stream can run: a launch of one shape, a graph, a copy, a host function.
typedef struct {
  int32_t device;
  uint32_t is_chain;       // A graph whose nodes run one at a time.
  uint32_t has_other_work; // It holds more than kernels and quick graph nodes.
  char api[52];
} WorkRecord;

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

// Any other value of `command` but 0 is the number of a census, which each waiter answers once.
#define COMMAND_LEAVE UINT32_MAX

typedef struct {
  uint32_t census;
  uint32_t block[3], thread; // `thread` is the linear index in the block.
  uint64_t address;
  uint64_t seen;           // What the loop's read gave in its latest turn.
  uint64_t reread, actual; // For a weak read: the same read again, and then a volatile one.
} WaitSample;

// Written by the threads that make no progress in one loop.
typedef struct {
  uint32_t pulse;    // Changes about once a millisecond while there are any.
  uint32_t activity; // Changes when they learn that some thread of the module did make progress.
  uint64_t count;    // The census number, above the 32 bits that count its answers.
  WaitSample samples[SAMPLES_PER_WAIT];
} WaitSlot;

typedef struct {
  uint32_t command;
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

typedef struct {
  _Alignas(1 << 16) volatile Signals signals;
  // Aligned so that pinning `signals` takes whole pages.
  _Alignas(1 << 16) atomic_bool shares_memory; // With another process or GPU.
  atomic_bool registers_memory;                // Such memory may be mapped in another process too.
  _Atomic double queried_at; // When the host last asked whether work had finished.
  atomic_uint thread_count;
  HostThread threads[MAX_THREADS];
  WorkTally works[MAX_WORKS];
} Board;

#endif
