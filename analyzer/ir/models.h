// What library calls mean. The knowledge is data, in rules/primitives/; docs/primitives.md has the
// syntax.
#ifndef CUDALINT_IR_MODELS_H
#define CUDALINT_IR_MODELS_H

#include "analyzer/ir/ir.h"

// clang-format off
#define EFFECTS(X)                                                                                 \
  X(LOAD, "load") X(STORE, "store") X(ATOMIC, "atomic") X(COMPARE_EXCHANGE, "compare-exchange")    \
  X(FENCE, "fence") X(BARRIER, "barrier") X(COLLECTIVE, "collective") X(UNKNOWN, "unknown")        \
  X(ASYNCHRONOUS, "asynchronous")                                                                  \
  X(GROUP_SYNC, "group-sync") X(LAUNCH, "launch")                                                  \
  X(NODE_ATTRIBUTE, "node-attribute") X(DEVICE_QUERY, "device-query") X(ALLOCATE, "allocate")      \
  X(GROUP, "group") X(GROUP_RANK, "group-rank") X(GROUP_SIZE, "group-size")                        \
  X(TILE_RANK, "tile-rank") X(TILE_COUNT, "tile-count")                                            \
  X(BLOCK_RANK, "block-rank") X(BLOCK_COUNT, "block-count")              \
  X(COORDINATES, "coordinates") X(IS_COOPERATIVE, "is-cooperative") X(LANE, "lane")                \
  X(POPCOUNT, "popcount") X(FIRST_SET, "first-set") X(LEADING_ZEROS, "leading-zeros")              \
  X(MIN, "min") X(MAX, "max") X(MULTIPLY, "multiply") X(COPY, "copy") X(CLOCK, "clock")            \
  X(MAP_TO_BLOCK, "map-to-block") X(CLUSTER_RANK, "cluster-rank")                                    \
  X(TRAP, "trap") X(NOTHING, "nothing")                                                            \
  X(ENQUEUE, "enqueue") X(ALLOCATE_ON_DEVICE, "allocate-on-device") X(FREE, "free")                \
  X(CREATE_STREAM, "create-stream") X(CREATE_EVENT, "create-event")                                \
  X(SET_CURRENT_STREAM, "set-current-stream") X(BIND_STREAM, "bind-stream")                        \
  X(RECORD, "record") X(STREAM_WAIT, "stream-wait") X(HOST_WAIT, "host-wait")                      \
  X(BEGIN_CAPTURE, "begin-capture") X(END_CAPTURE, "end-capture") X(MAY_WAIT, "may-wait")          \
  X(CURRENT_STREAM, "current-stream") X(ALLOCATE_ON_HOST, "allocate-on-host")                      \
  X(HOST_ACCESS, "host-access") X(CONTAINER, "container") X(SUCCEED, "succeed")

#define KEYS(X)                                                                                    \
  X(ADDRESS, "address") X(VALUE, "value") X(EXPECTED, "expected") X(RESULT, "result")              \
  X(UPDATE, "update") X(ORDER, "order") X(SCOPE, "scope") X(LIBRARY_SCOPE, "library-scope")        \
  X(ACCESS, "access") X(BLOCKS, "blocks") X(KIND, "kind") X(MASK, "mask") X(LANE, "lane")          \
  X(WIDTH, "width") X(GROUP, "group") X(KERNEL, "kernel") X(GRID, "grid") X(BLOCK, "block")        \
  X(CONFIG, "config") X(ARGUMENTS, "arguments") X(REST, "rest") X(SIZE, "size")   \
  X(PART, "part") X(NUMBER, "number") X(WORK, "work")                                              \
  X(STREAM, "stream") X(EVENT, "event") X(HANDLE, "handle") X(FLAGS, "flags") X(TO, "to")          \
  X(FROM, "from") X(SECOND, "second") X(SCRATCH, "scratch") X(OFFSET, "offset")                    \
  X(DIRECTION, "direction") X(MEMBER, "member")
// clang-format on

#define EFFECT_ENUMERATOR(name, text) EFFECT_##name,
#define KEY_ENUMERATOR(name, text) KEY_##name,
typedef enum { EFFECTS(EFFECT_ENUMERATOR) } Effect;
typedef enum { KEYS(KEY_ENUMERATOR) KEY_COUNT } Key;

// The effects up to this one matter to some rule; the later ones only compute.
#define LAST_SYNCHRONIZING_EFFECT EFFECT_ALLOCATE

typedef enum {
  SLOT_ABSENT,
  SLOT_NUMBER,
  SLOT_TYPE,      // From template arguments: a thread scope, or the function's first number.
  SLOT_VALUE,     // $N
  SLOT_POINTEE,   // *N
  SLOT_ADDRESS,   // &N
  SLOT_REFERENCE, // @N
} SlotKind;

typedef struct {
  SlotKind kind;
  unsigned number;
} Slot;

struct Model {
  Effect effect;
  Slot slots[KEY_COUNT];
  bool is_users; // It stands for a function even if that has a body.
};

enum { LAUNCH_KIND_DRIVER = 1, LAUNCH_KIND_ANY_NODE };
enum {
  WORK_COPY = PTX_COPY,
  WORK_FILL = 100,
  WORK_CALLBACK,
  WORK_STATUS_CALLBACK,
  WORK_GRAPH,
  WORK_ALGORITHM,
  WORK_HINT,
  WORK_QUERY
};
// As cudaMemcpyKind.
typedef enum {
  COPY_HOST_TO_HOST,
  COPY_HOST_TO_DEVICE,
  COPY_DEVICE_TO_HOST,
  COPY_DEVICE_TO_DEVICE
} CopyDirection;
typedef enum {
  MEMBER_AT,
  MEMBER_FIRST,
  MEMBER_LAST,
  MEMBER_END,
  MEMBER_SIZE,
  MEMBER_EMPTY,
  MEMBER_POINTEE,
  MEMBER_OWN,
  MEMBER_CONSTRUCT,
  MEMBER_CLEAR,
  MEMBER_RESIZE,
  MEMBER_RESERVE,
  MEMBER_INSERT,
  MEMBER_PUSH,
  MEMBER_POP_BACK,
  MEMBER_POP_FRONT
} ContainerMember;

// Returns NULL, or what is wrong with a row of the user's.
const char *check_model(Arena *arena, const char *row);
// Puts the user's rows, which must be valid, before the built-in ones. It precedes any look-up.
void load_models(Strings user_rows);
bool has_user_models(void);
// The model of a qualified name without template arguments, or NULL. It lasts as long as `arena`.
const Model *find_model(Arena *arena, const char *name);

// Only a rehearsal of the host's code reads such a model. To all else the call stays a call.
static inline bool is_for_host(const Model *model) {
  return model->effect >= EFFECT_ENQUEUE;
}

static inline bool takes_address_of(const Model *model, unsigned operand) {
  for (const Slot *slot = model->slots; slot < model->slots + KEY_COUNT; slot++)
    if (slot->kind >= SLOT_ADDRESS && slot->number == operand)
      return true;
  return false;
}

#endif
