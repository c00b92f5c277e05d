// The IR. The frontend makes one Graph for each function, with variables in memory. Expansion makes
// one Graph for each kernel, in SSA form, with calls inlined and variables turned into values.
#ifndef CUDALINT_IR_H
#define CUDALINT_IR_H

#include "common/base/map.h"
#include "common/ptx/ptx.h"
#include "common/report/findings.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
#define OP(name, text) OP_##name,
#include "analyzer/ir/ops.def"
#undef OP
} Op;

typedef enum { TYPE_OTHER, TYPE_BOOL, TYPE_INTEGER, TYPE_POINTER, TYPE_FLOAT } TypeKind;
typedef struct {
  uint8_t kind, bits;
  bool is_signed;
} Type;

#define OTHER_TYPE ((Type){TYPE_OTHER, 64, true})
#define BOOL_TYPE ((Type){TYPE_BOOL, 1, false})
#define INT_TYPE ((Type){TYPE_INTEGER, 32, true})
#define UNSIGNED_TYPE ((Type){TYPE_INTEGER, 32, false})
#define INDEX_TYPE ((Type){TYPE_INTEGER, 64, true})
#define POINTER_TYPE ((Type){TYPE_POINTER, 64, false})

enum { WARP_SIZE = 32, AXES = 3 };
#define ALL_LANES 0xffffffffU
// A member that only closures have.
#define CLOSURE_MARK "[]"
// The name of a barrier that may join just some threads of its block. See BarrierOperand.
#define COUNTED_BARRIER "counted"
// The name of an active mask that stands for a coalesced group.
#define COALESCED_GROUP "coalesced"
// The name of an OP_MIX of an address and a rank: the same place in that block of the cluster.
#define IN_OTHER_BLOCK "mapa"
// The name of an OP_MIX that gives the block's rank in its cluster.
#define RANK_IN_CLUSTER "%cluster_ctarank"
// The name of an OP_MIX of a container's address: how many turns a loop over it takes.
#define RANGE_LENGTH "length"
// The name of a call that asks how large the GPU is.
#define DEVICE_QUERY "device query"

typedef enum {
  SPECIAL_THREAD_INDEX = 0, // Each of these four is followed by its y and z.
  SPECIAL_BLOCK_INDEX = 3,
  SPECIAL_BLOCK_SIZE = 6,
  SPECIAL_GRID_SIZE = 9,
  SPECIAL_LANE = 12,
  SPECIAL_WARP,
  SPECIAL_IS_COOPERATIVE,
  SPECIAL_COUNT,
} Special;

typedef enum {
  SCOPE_THREAD,
  SCOPE_WARP,
  SCOPE_BLOCK,
  SCOPE_CLUSTER,
  SCOPE_DEVICE,
  SCOPE_SYSTEM,
} Scope;

typedef enum {
  ORDER_WEAK,
  ORDER_RELAXED,
  ORDER_ACQUIRE,
  ORDER_RELEASE,
  ORDER_ACQ_REL,
} Order;

typedef enum {
  UPDATE_OTHER,
  UPDATE_CAS,
  UPDATE_EXCHANGE,
  UPDATE_ADD,
  UPDATE_SUB,
  UPDATE_INC,
  UPDATE_DEC,
  UPDATE_AND,
  UPDATE_OR,
  UPDATE_XOR,
} Update;

typedef enum {
  COLLECTIVE_OTHER,
  COLLECTIVE_BALLOT,
  COLLECTIVE_ANY,
  COLLECTIVE_ALL,
  COLLECTIVE_REDUCE, // Any other whose lanes all get one result.
  COLLECTIVE_SHUFFLE,
  COLLECTIVE_SHUFFLE_UP,
  COLLECTIVE_SHUFFLE_DOWN,
  COLLECTIVE_SHUFFLE_XOR,
  COLLECTIVE_MATCH,
  COLLECTIVE_ELECT,
  COLLECTIVE_ACTIVE_MASK,
} Collective;

// Of an instruction that has `async`, and is no access. Any may be undefined. A product has its
// descriptors in the first two, and a wait with no number covers the oldest group.
typedef enum { ASYNC_ADDRESS, ASYNC_SOURCE, ASYNC_NUMBER, ASYNC_OPERANDS } AsyncOperand;

typedef enum { BARRIER_WHOLE, BARRIER_ARRIVE, BARRIER_WAIT } BarrierPart;
// Of a counted barrier. The count is undefined for all threads, and so is a number that is not
// known.
typedef enum { BARRIER_PREDICATE, BARRIER_NUMBER, BARRIER_COUNT, BARRIER_OPERANDS } BarrierOperand;
// The hardware has sixteen. The numbers from here on stand for the cluster's, and for wide tiles'.
enum { CLUSTER_BARRIER_NUMBER = 16, FIRST_TILE_BARRIER_NUMBER };

typedef enum {
  GROUP_UNKNOWN,
  GROUP_LANES,
  GROUP_TILE,
  GROUP_BLOCK,
  GROUP_CLUSTER,
  GROUP_GRID,
} GroupKind;

typedef enum {
  LAUNCH_KERNEL = 0,
  LAUNCH_COOPERATIVE = 1,
  LAUNCH_STARTS_EARLY = 2, // Before the kernel ahead of it in its stream has ended.
  LAUNCH_GRID = 3,
  LAUNCH_BLOCK = LAUNCH_GRID + AXES,
  LAUNCH_ARGUMENTS = LAUNCH_BLOCK + AXES,
} LaunchOperand;

typedef enum {
  SPACE_UNKNOWN,
  SPACE_GLOBAL,
  SPACE_SHARED,
  SPACE_CONSTANT,
  SPACE_HOST,
  SPACE_MAPPED, // Pinned or managed: both sides reach it.
} Space;

typedef enum {
  ACCESS_VOLATILE = 1 << 0,
  ACCESS_BYPASSES_L1 = 1 << 1,  // ld.cg and ld.cv
  ACCESS_NON_COHERENT = 1 << 2, // __ldg and ld.nc
  ACCESS_MOVABLE_ASM = 1 << 3,  // In an asm that is not volatile.
  ACCESS_UNTYPED = 1 << 4,      // Its type depends on a template parameter, and may be volatile.
  ACCESS_LIBRARY_WAIT = 1 << 5, // Part of a blocking libcu++ call.
} AccessFlag;

typedef struct Value Value;
typedef struct Block Block;
typedef struct Loop Loop;
typedef struct Function Function;
typedef struct Model Model;
typedef VEC(Value *) Values;
typedef VEC(Block *) Blocks;

typedef struct {
  const char *name;
  Space space;
  int64_t size;    // 0 if it is not known.
  bool is_dynamic; // All `extern __shared__` variables start at one address.
} Variable;

// Where a field lies in its record.
typedef struct {
  int64_t offset, size;
  const void *record; // Tells records apart.
} FieldLayout;

// One inlined call. The root has no caller.
typedef struct Frame {
  const struct Frame *caller;
  Function *function;
  const Span *called_at;
  bool was_given_default; // In a rehearsal: the argument for its stream is 0.
} Frame;

typedef struct {
  const Span *span;
  const Frame *frame;
} Place;

struct Value {
  Op op;
  Type type;
  unsigned id, operand_count;
  Value **operands;
  int64_t number;
  const char *name;
  union {
    const void *symbol;
    Function *function;
    const Variable *variable;
    const Model *model;
    const FieldLayout *layout; // NULL in a template's pattern.
  };

  Block *block;
  unsigned position; // In the block's instructions.
  Place place;
  Order order;
  Scope scope;
  Update update;
  unsigned access; // AccessFlag bits.
  PtxAsync async;  // The access, fence or opaque instruction is, or is part of, such work.
  PtxQueue queue;
  uint64_t read_only; // For a call: a bit for each operand that it cannot write through.

  // Filled by describe_values().
  Value *twin;         // Values that are always equal have one twin.
  unsigned varies;     // Variance bits.
  unsigned defined_in; // The last block that holds an instruction which it is computed from.
  bool is_broadcast;   // It carries a leader's value to a branch of its warp or block.
  unsigned last_use;   // The last block whose branch or launch depends on it.
};

typedef enum { END_JUMP, END_BRANCH, END_RETURN, END_EXIT, END_TRAP } End;

struct Block {
  unsigned id; // After analyze_graph(), its position in the order.
  Values phis, instructions;
  End end;
  Value *condition;
  Block *next[2]; // A branch goes to next[0] when its condition holds.
  Blocks previous;
  Place end_place;
  Place loop_place; // The loop statement or label that begins here.

  bool has_return;             // In a function's own graph: a return statement ends here.
  const Frame *returning_call; // Once expanded: the outermost call in which one does.

  // Filled by analyze_graph().
  Block *dominator, *post_dominator;
  Loop *loop;
  bool is_doomed;     // Every path from here traps.
  Blocks controllers; // The branches that decide directly whether it runs.
};

// A natural loop. Its blocks are the ones from `header` to `last` in the graph's order.
struct Loop {
  Block *header, *last;
  Loop *parent;
};

// Bounds the work that the analyses do on one graph. It counts steps, so that results do not depend
// on the machine.
typedef struct {
  size_t left;
  jmp_buf when_spent;
} Budget;

typedef struct {
  Arena *arena;
  Budget *budget; // NULL for none.
  Blocks blocks;
  Values values; // By id. Some may be left over from blocks that were dropped.
  VEC(Loop *) loops;
  Map pure_values;
  bool is_irreducible;
} Graph;

typedef enum { SIDE_HOST = 1, SIDE_DEVICE = 2 } Side;

// What a function and its callees hold.
typedef struct {
  bool is_known, synchronizes;
  unsigned weight; // About the number of instructions once inlined.
} Summary;

// A function as written, which all its instantiations share.
typedef struct {
  const char *key; // Identifies it across files.
  bool is_called, is_instantiated;
  bool was_inlined, was_launched;
  bool awaits_grid; // Some instantiation waits for the kernel ahead of it.
  unsigned trials;
} Definition;

struct Function {
  const char *name;      // Qualified, without template arguments.
  const char *spelling;  // For a kernel, with them; NULL for a template's pattern.
  const char *link_name; // For a kernel, what identifies it across files.
  Span at;
  Definition *definition;
  unsigned sides;
  unsigned most_threads; // From __launch_bounds__; else 0.
  bool is_kernel, is_library, is_template, is_lambda, is_in_main_file, has_body;
  const char *symbol;           // For a kernel, its mangled name; NULL for a pattern.
  const char *guessed_spelling; // For a kernel's pattern, with # for its one integer; may be NULL.
  Arguments scalars;            // Of a kernel's parameters, with dots in the names of fields.
  VEC(Parameter) parameters;    // For a method, `this` comes first.

  // Of a host function's parameters, a bit for each. The second are among the first.
  uint64_t stream_parameters, stream_references;
  uint64_t buffer_parameters; // They point to numbers, or to void.
  bool takes_tensor, takes_status;
  bool takes_device_policy, takes_device_range; // Thrust's.

  // Filled by lower_function().
  Graph *body;
  unsigned local_count; // Local 0 holds the result.

  Summary summaries[SIDE_DEVICE]; // For the host, then the device. See summary_of().
  unsigned queued_sides;          // On which it has been made a root.
  void *source;                   // The frontend's own.
};
typedef VEC(Function *) Functions;

// values.c. These fold constants.
Value *new_value(Graph *graph, Op op, Type type, unsigned count, Value *const *operands);
Value *pure_value(Graph *graph, const Value *pattern);
Value *constant(Graph *graph, Type type, int64_t number);
Value *real_constant(Graph *graph, Type type, double number);
Value *undefined(Graph *graph);
Value *name_value(Graph *graph, const char *name);
Value *special(Graph *graph, unsigned which);
Value *unary(Graph *graph, Op op, Type type, Value *operand);
Value *binary(Graph *graph, Op op, Type type, Value *left, Value *right);
Value *equal(Graph *graph, Value *left, Value *right);
Value *negation(Graph *graph, Value *value);
Value *truth(Graph *graph, Value *value);
Value *selection(Graph *graph, Value *condition, Value *if_true, Value *if_false);
Value *mix(Graph *graph, const char *name, Type type, unsigned count, Value *const *operands);
Value *field_address(Graph *graph, Value *address, const char *name);
Value *indexed(Graph *graph, Op op, Value *address, Value *index, int64_t element_size);
Value *group_value(Graph *graph, GroupKind kind, Value *extent);
int64_t fit_to_type(Type type, uint64_t number);
// Computes an operation from OP_CAST to OP_NOT. False for a division by zero.
bool compute(const Value *operation, int64_t left, int64_t right, int64_t *result);

// aggregates.c
Value *member_of(Graph *graph, Value *aggregate, Value *key);
Value *with_member(Graph *graph, Value *aggregate, Value *key, Value *member);
// What the members that it does not list come from.
Value *aggregate_base(Value *value);
bool lists_member(const Value *value, const Value *key);
extern const char *const axis_names[AXES];
Value *coordinates(Graph *graph, Value *const components[AXES]);

// graph.c
// Does not return if that ends the graph's budget.
void spend(const Graph *graph, size_t steps);
Block *new_block(Graph *graph);
void link_blocks(Graph *graph, Block *from, unsigned slot, Block *to);
Value *append(Graph *graph, Block *block, Value *instruction);
// Drops what cannot be reached, puts each block after its forward predecessors and each loop in one
// run, and finds dominators and loops.
void analyze_graph(Graph *graph);
// control.c; needs analyze_graph().
void find_control_dependences(Graph *graph);
Block *common_dominator(Block *a, Block *b);
bool dominates(const Block *a, const Block *b);
// Whether `to` can follow `from` without going round any loop that holds both.
bool reaches_forward(const Graph *graph, const Block *from, const Block *to);

// check.c. Returns NULL, or what no expanded graph should hold.
const char *check_graph(const Graph *graph);

// print.c
void print_graph(FILE *out, const char *title, const Graph *graph);

static inline bool is_pure(const Value *value) {
  return value->op < OP_PHI;
}
static inline bool is_arithmetic(const Value *value) {
  return value->op >= OP_CAST && value->op <= OP_NOT;
}
static inline bool is_constant(const Value *value) {
  return value->op == OP_CONSTANT;
}
static inline bool is_number(const Value *value, int64_t number) {
  return is_constant(value) && value->number == number;
}
static inline bool is_address_step(const Value *value) {
  return value->op == OP_FIELD || value->op == OP_ELEMENT || value->op == OP_OFFSET;
}
static inline Value *address_root(Value *address) {
  while (is_address_step(address))
    address = address->operands[0];
  return address;
}
static inline bool is_dynamic_shared(const Value *value) {
  return value->op == OP_GLOBAL && value->variable->is_dynamic;
}
// A function that is not known, or bytes of the thread's own that are read as another type.
static inline bool is_untraced(const Value *value) {
  return value->op == OP_MIX || value->op == OP_WITH || value->op == OP_PART ||
         value->op == OP_BLEND;
}
static inline Value *without_casts(Value *value) {
  while (value->op == OP_CAST)
    value = value->operands[0];
  return value;
}
static inline bool is_vote(const Value *value) {
  return value->op == OP_COLLECTIVE && value->number >= COLLECTIVE_ANY &&
         value->number <= COLLECTIVE_REDUCE;
}
static inline bool is_access(const Value *value) {
  return value->op == OP_LOAD || value->op == OP_STORE || value->op == OP_ATOMIC;
}
// An atomic that adds zero, or swaps a value for itself, is a way to read.
static inline bool is_write(const Value *value) {
  if (value->op != OP_ATOMIC)
    return value->op == OP_STORE;
  if (value->update == UPDATE_CAS)
    return value->operands[1] != value->operands[2];
  return !is_number(value->operands[1], 0) || value->update == UPDATE_EXCHANGE ||
         value->update == UPDATE_AND || value->update == UPDATE_INC || value->update == UPDATE_DEC;
}
static inline bool uses_mbarrier(const Value *value) {
  return value->async >= PTX_TRACK && value->async <= PTX_TEST;
}
// It may hold any wait or fence.
static inline bool hides_sync(const Value *value) {
  return value->op == OP_CALL || (value->op == OP_UNKNOWN && !value->async);
}
static inline bool acquires(Order order) {
  return order == ORDER_ACQUIRE || order == ORDER_ACQ_REL;
}
static inline bool releases(Order order) {
  return order == ORDER_RELEASE || order == ORDER_ACQ_REL;
}
static inline bool loop_holds(const Loop *loop, const Block *block) {
  return block && block->id >= loop->header->id && block->id <= loop->last->id;
}
// In the graph's order, which says little about instructions on two sides of a branch.
static inline bool stands_before(const Value *a, const Value *b) {
  return a->block == b->block ? a->position < b->position : a->block->id < b->block->id;
}
static inline bool is_header(const Block *block) {
  return block->loop && block->loop->header == block;
}
static inline bool ends_its_loop(const Block *block) {
  return block->loop && block->end == END_BRANCH &&
         loop_holds(block->loop, block->next[0]) != loop_holds(block->loop, block->next[1]);
}
static inline unsigned successor_count(const Block *block) {
  return block->end == END_BRANCH ? 2 : block->end == END_JUMP;
}

#define EACH_OPERAND(operand, value)                                                               \
  for (Value *const *operand = (value)->operands;                                                  \
       operand && operand < (value)->operands + (value)->operand_count; operand++)

// `break` leaves only the current block.
#define EACH_INSTR(instruction, graph)                                                             \
  EACH (each_block_, (graph)->blocks)                                                              \
    EACH (instruction, (*each_block_)->instructions)

#endif
