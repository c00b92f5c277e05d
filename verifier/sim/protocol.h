// What passes between the stand-in runtime, inside the user's program, and the simulator, inside
// the runner. The program asks and the runner answers, so a run depends on its seed and not on
// timing. Both map one file, which holds all memory that a kernel can reach.
#ifndef CUDALINT_SIM_PROTOCOL_H
#define CUDALINT_SIM_PROTOCOL_H

#include "verifier/watch/protocol.h"

#define SIM_MEMORY_SPAN (UINT64_C(1) << 37)
#define SIM_MEMORY_SIZE (UINT64_C(1) << 34)

// The modelled GPU. It has no limit on registers.
enum {
  SIM_CAPABILITY = 90,
  SIM_MULTIPROCESSORS = 32,
  SIM_WARPS_OF_SM = 64,
  SIM_BLOCKS_OF_SM = 32,
  SIM_SHARED_OF_SM = 228 << 10,
  SIM_RESERVED_SHARED = 1 << 10, // In each block. Cooperative groups keep state there.
  SIM_LARGEST_BLOCK = 1024,
  SIM_PORTABLE_CLUSTER = 8,
};

// `shared` is the kernel's own, static and dynamic.
static inline unsigned blocks_of_sm(unsigned threads, uint64_t shared) {
  uint64_t by_warps = SIM_WARPS_OF_SM / ((threads + 31) / 32),
           by_shared = SIM_SHARED_OF_SM / (shared + SIM_RESERVED_SHARED);
  uint64_t count = by_warps < by_shared ? by_warps : by_shared;
  return count < SIM_BLOCKS_OF_SM ? (unsigned)count : SIM_BLOCKS_OF_SM;
}

typedef enum {
  SIM_HELLO,            // Answer: a Greeting.
  SIM_MAPPED,           // number: where the program has mapped the memory. Answer: nothing.
  SIM_LINK,             // body: a fat binary that is part of the next module. Answer: nothing.
  SIM_LINKED_TEXT,      // Answer: the PTX of those parts, which are then forgotten.
  SIM_MODULE,           // body: a fat binary, PTX, or nothing. Answer: its number.
  SIM_KERNEL,           // number: a module; body: a name. Answer: its number, and a KernelFacts.
  SIM_VARIABLE_ADDRESS, // number: a module; body: a name. Answer: its address, and its size or
                        // nothing.
  SIM_ALLOCATE,         // body: a MemoryRecord. Answer: the address, or 0.
  SIM_REGISTER,         // body: a MemoryRecord of the program's own memory. Answer: nothing.
  SIM_UNREGISTER,       // number: its address. Answer: nothing.
  SIM_FREE,             // number: an address. Answer: whether an allocation began there.
  SIM_FIND,    // number: an address. Answer: the bytes in use, and its MemoryRecord or zeroes.
  SIM_START,   // body: a TaskRecord, the serials that it follows, the parameters. Answer: nothing.
  SIM_RUN,     // number: HostActivity bits. Answer: a RunOutcome, and the serials that have ended.
  SIM_PRINTED, // Answer: what kernels have printed since the last such request.
  SIM_RESET,   // Frees all memory, gives variables their first values, and clears a fault.
  SIM_STACK,   // As MESSAGE_STACK.
  SIM_STEP,    // body: a HostStep.
  SIM_UNMODELLED, // body: what the program uses that may hide a fault. The run goes on.
  SIM_SKIPPED,    // body: a library's function that was not run, and might have written any memory.
  SIM_LACK,       // body: what the program uses and the stand-in lacks. The process ends.
} SimRequest;

typedef struct {
  uint64_t seed, span, logs;
  char memory[64]; // The path of the file.
} Greeting;

static inline uint64_t usable_memory(uint64_t span) {
  return span < SIM_MEMORY_SIZE ? span : SIM_MEMORY_SIZE;
}

typedef struct {
  uint32_t offset, size;
} ParameterPlace;

typedef struct {
  uint32_t target, static_shared, most_threads, parameter_size, parameter_count;
  uint32_t needs_most_threads, needs_cluster, cluster[3];
  ParameterPlace parameters[];
} KernelFacts;

typedef enum { ELEMENT_UNSIGNED, ELEMENT_SIGNED, ELEMENT_FLOAT, ELEMENT_BRAIN_FLOAT } ElementKind;
enum { TENSOR_MAP_MARK = 0x70616d74, TENSOR_MAP_RANKS = 5 };

// What a CUtensorMap holds here.
typedef struct {
  uint32_t mark;
  uint8_t rank, element_size, element_kind, fills_with_nan;
  uint64_t address;
  uint64_t sizes[TENSOR_MAP_RANKS], strides[TENSOR_MAP_RANKS - 1];
  uint16_t box[TENSOR_MAP_RANKS];
  uint8_t steps[TENSOR_MAP_RANKS];
  uint8_t swizzle_span; // 16 for none.
} TensorMap;

enum { TEXTURE_MARK = 0x78657473, CUBE_FACES = 6 };
// In the order of cudaTextureAddressMode.
typedef enum { EDGE_WRAPS, EDGE_CLAMPS, EDGE_MIRRORS, EDGE_HAS_BORDER } TextureEdge;

// What a texture or surface object points to here.
typedef struct {
  uint32_t mark;
  uint8_t channels, channel_size, element_kind;
  uint8_t is_filtered, has_unit_coordinates, has_unit_values;
  uint8_t edges[3];
  uint32_t sizes[3], border[4]; // The depth counts layers and faces too.
  uint64_t address, pitch;
} Texture;

// Tasks are numbered from 1. One with no kernel only passes order on.
typedef struct {
  uint32_t serial, earlier_count;
  uint32_t kernel, dynamic_shared;
  uint32_t predecessor; // The kernel that it may overlap, which it does not follow; or 0.
  int32_t refusal;      // If not 0, the launch was turned down with this status.
  uint32_t follows_all; // It follows all earlier tasks, and precedes all later ones.
  uint32_t tells_host;  // The host may learn of all that it follows.
  TransferRecord transfer;
  KernelRecord record;
  char api[48];
} TaskRecord;

typedef enum {
  HOST_IS_IDLE = 0,
  HOST_HAS_ACTED = 1 << 0, // Since it last asked, it may have written memory.
  HOST_WAITS = 1 << 1,
  HOST_HAS_FREE_THREAD = 1 << 2,
} HostActivity;

// Any other is the status of a fault, which has ended all kernels. The flag may be added to any.
typedef enum { RUN_GOES_ON, RUN_IS_STALLED, RUN_HAS_PRINTED = 1 << 16 } RunOutcome;

#endif
