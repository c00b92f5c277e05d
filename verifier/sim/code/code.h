// PTX as the simulator runs it: each instruction is decoded once, into operations on rows of 32
// lanes. A row holds a value in the low bits of each word, and whoever reads it drops the rest.
#ifndef CUDALINT_CODE_H
#define CUDALINT_CODE_H

#include "verifier/judge/arrivals.h"

typedef enum {
  TYPE_BITS,
  TYPE_UNSIGNED,
  TYPE_SIGNED,
  TYPE_FLOAT,
  TYPE_BRAIN_FLOAT,
  TYPE_TENSOR_FLOAT, // This and the rest serve only in conversions and matrices.
  TYPE_E4M3,
  TYPE_E5M2,
} SimTypeKind;

typedef struct {
  uint8_t kind;
  uint8_t bits; // Of one element; 1 for a predicate.
  bool is_pair; // Two elements of 8 or 16 bits.
} SimType;

// A register's row, or for a negative one the constant row ~slot.
typedef int32_t RegisterSlot;
typedef uint64_t Row[WARP_SIZE];

typedef enum {
  OP_COMPUTE,
  OP_SPECIAL, // Reads the special register `variant`, of axis `part`.
  OP_FRAME,   // Gives the address of `offset` in the function's own memory.
  OP_LOAD,
  OP_GATED_READ, // Only logs. See GatedRead.
  OP_STORE,
  OP_ATOMIC,
  OP_ASYNC, // `more_in` has a slot for each PtxPart, and then coordinates or values to store.
  OP_PENDING_COUNT,
  OP_TEXTURE, // in[0] is the object, and `more_in` the coordinates and then any values to store.
  OP_FENCE,   // Memory is always in order here, so it only tells the detector.
  OP_BARRIER,
  OP_CLUSTER_BARRIER,
  OP_COLLECTIVE,
  OP_ACTIVE_MASK,
  OP_BRANCH,
  OP_SWITCH,
  OP_CALL,
  OP_LEAVE,
  OP_EXIT,
  OP_TRAP,
  OP_SLEEP,
  OP_TURN,  // The top of a loop that can wait.
  OP_MARK,  // A finding's code is reached.
  OP_VISIT, // The block `target` of the function is reached, by a launch that is made up.
  OP_LACK,
} OpKind;

typedef enum {
#define QUALIFIER(id, name) Q_##id,
#include "verifier/sim/code/qualifiers.def"
#undef QUALIFIER
  QUALIFIER_COUNT
} Qualifier;

typedef enum {
#define SPECIAL(id, name) SPECIAL_##id,
#include "verifier/sim/code/specials.def"
#undef SPECIAL
} SimSpecial;

typedef enum {
  WARP_SYNC,
  WARP_SHUFFLE,
  WARP_VOTE,
  WARP_MATCH,
  WARP_REDUCE,
  WARP_ELECT,
  WARP_MATRIX
} SimCollective;

// The variant of OP_TEXTURE, and its part. A gather's channel is its offset.
typedef enum { TEXTURE_SAMPLE, TEXTURE_GATHER, SURFACE_LOAD, SURFACE_STORE } TextureUse;
typedef enum {
  SHAPE_1D,
  SHAPE_2D,
  SHAPE_3D,
  SHAPE_LAYERS_1D,
  SHAPE_LAYERS_2D,
  SHAPE_CUBE
} TextureShape;

// The top byte of a generic address. Global memory has the addresses that the host sees.
enum { WINDOW_SHIFT = 56 };
typedef enum { IN_GLOBAL, IN_SHARED, IN_LOCAL, IN_PARAMETERS, IN_FUNCTIONS } Window;

static inline uint64_t address_in(Window window, uint64_t offset) {
  return (uint64_t)window << WINDOW_SHIFT | (uint32_t)offset;
}

// What a call passes or gets back: a register, or bytes of the function's own memory.
typedef struct {
  RegisterSlot slot;
  uint32_t offset, size; // The size is 0 for a register.
} Passed;
typedef VEC(Passed) PassedList;

static inline size_t size_passed(Passed passed) {
  return passed.size ? passed.size : sizeof(uint64_t);
}

typedef VEC(RegisterSlot) Slots;

// A matrix that the lanes of a warp hold between them. A right matrix counts as n by k.
typedef struct {
  SimType type;
  unsigned rows, columns;
  unsigned run;          // How many neighbours in a row each lane holds.
  unsigned first, count; // Its registers, in `more_in` or `more_out`. None if it is in memory.
  bool is_negated;
} Fragment;

typedef enum {
  MATRIX_ROWS, // ldmatrix and stmatrix
  MATRIX_MOVE, // wmma.load and wmma.store
  MATRIX_TRANSPOSE,
  MATRIX_PRODUCT,
} MatrixKind;

typedef struct {
  Fragment left, right, addend, result;
  bool is_transposed[2]; // In memory: the left and the right, or else the one that is moved.
} MatrixForm;

typedef struct SimOp SimOp;
// One lane's result, from its inputs.
typedef uint64_t Scalar(const SimOp *op, const uint64_t *in);

// The same for every lane. The results may replace an input.
typedef void Vector(const SimOp *op, const uint64_t *first, const uint64_t *second,
                    const uint64_t *third, uint64_t *results);

// Built for each width of vector. The loader picks the widest that the processor has.
#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

enum { MOST_INPUTS = 5, MOST_OUTPUTS = 4, MOST_DIMENSIONS = 5, NO_PC = INT32_MAX, LAP_LEVELS = 3 };

struct SimOp {
  OpKind kind;
  bool is_guarded, is_guard_negated;
  bool is_counted; // One operation of each instruction is.
  uint8_t input_count, output_count;
  RegisterSlot guard, in[MOST_INPUTS], out[MOST_OUTPUTS];
  Vector *vector; // May be NULL.
  Slots more_in, more_out;
  const MatrixForm *matrix;
  Scalar *scalar;
  SimType type, source_type; // They differ in a conversion.
  uint8_t variant, part;
  int rounding; // A mode of <fenv.h>.
  uint64_t qualifiers[(QUALIFIER_COUNT + 63) / 64];

  // An access has its address in in[0].
  Window window; // IN_GLOBAL stands for a generic address too.
  bool is_in_frame;
  int64_t offset;
  bool may_steer;    // What it reads may decide whether a loop ends.
  bool keeps_value;  // A flagged poll, whose first value a cache or a register may serve for ever.
  bool is_held_back; // A flagged wait's writer, which lets the waiters go first.

  uint32_t target, join; // The join is where lanes that part here meet again, or NO_PC.
  VEC(uint32_t) targets;
  PassedList arguments, results;
  const PtxFunction *callee; // NULL for a call through in[0].

  const PlannedLoop *wait; // Whose turn or poll this is.
  Slots state;
  const Finding *finding;

  const PtxStatement *statement;
  Watching watching;
};

static inline bool has(const SimOp *op, Qualifier qualifier) {
  return op->qualifiers[qualifier / 64] >> qualifier % 64 & 1;
}

typedef struct {
  const PtxFunction *function;
  VEC(SimOp) ops;
  Row *constants;
  unsigned register_count;
  uint32_t frame_size;
  PassedList parameters, results;
  bool *is_visited; // For each block of its flow. See OP_VISIT.
} Code;

typedef struct {
  WatchPlan *plan;
  Watchlist watchlist; // Empty unless the run logs.
  Map variables;       // By name, a pointer to the address of each global and constant one.
} SimModule;

// mapa leaves one more than a block's rank above the offset in its shared memory.
static inline uint32_t offset_in_block(uint64_t address) {
  return address & ((1U << RANK_SHIFT) - 1);
}

static inline uint64_t address_in_block(uint64_t address, unsigned rank) {
  return (address & ~(uint64_t)UINT32_MAX) | (uint32_t)((rank + 1) << RANK_SHIFT) |
         offset_in_block(address);
}

// Where a kernel's parameters and shared variables lie, and the code that was decoded for that.
typedef struct {
  SimModule *module;
  const PlannedKernel *planned;
  Map offsets; // By symbol.
  PassedList parameters;
  uint32_t parameter_size, shared_size;
  bool has_plain_order; // Only barriers of a whole block or warp order its threads.
  bool has_failed_screen, has_costly_launch;
  bool has_lone_blocks; // None has been seen to wait, or can tell in what order they run.
  uint64_t events;      // Of plain accesses, so far.
  Code **codes;         // In step with the module's functions; NULL until one is first called.
} Executable;

// layout.c
Executable *lay_out_kernel(Arena *arena, SimModule *module, const PlannedKernel *kernel);
uint32_t size_of_variable(const PtxSymbol *variable);
// Moves `end` past the variable, and returns where it starts.
uint32_t place_variable(const PtxSymbol *variable, uint32_t *end);
// Of a global or constant variable, or of a function. False if the module has no such name.
bool find_address(const SimModule *module, const char *name, uint64_t *address);
// Returns NULL, or what is wrong.
const char *initialize_variable(const SimModule *module, const PtxSymbol *variable, char *bytes);
uint64_t number_as(const PtxOperand *number, SimType type);

// decode.c
const Code *code_of(Arena *arena, Executable *executable, const PtxFunction *function);

#endif
