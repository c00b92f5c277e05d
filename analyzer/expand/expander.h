// What the parts of expansion share.
#ifndef CUDALINT_EXPAND_EXPANDER_H
#define CUDALINT_EXPAND_EXPANDER_H

#include "analyzer/expand/expand.h"
#include "analyzer/ir/models.h"

enum { CHUNK_SIZE = 16, HEAVIEST_HOST_LIBRARY_CALLEE = 60 };

typedef struct {
  unsigned owner; // Only the Variables with this stamp may change it in place.
  Value *values[CHUNK_SIZE];
} Chunk;

// The value of each variable of each active call; NULL for one that is not in scope yet.
typedef struct {
  VEC(Chunk *) chunks;
  unsigned stamp;
} Variables;

typedef struct {
  Block *from;
  unsigned slot;
  Variables variables;
} Edge;
typedef VEC(Edge) Edges;

// One call that is being inlined.
typedef struct {
  const Frame *frame;
  Value *const *arguments;
  unsigned argument_count;
  unsigned first_local;
  uint64_t context; // Tells this chain of calls from all others.
  Value **results;  // By the id of the callee's instruction.
  Edges *incoming;  // By the id of the callee's block; the last is for its returns.
} Activation;

typedef struct {
  Expansion result;
  Graph *graph;
  Side side;
  bool is_in_kernel;
  const LaunchShape *shape;
  Block *block; // NULL once the path has ended.
  Variables variables;
  Map changes_by_loop;
  unsigned stamps, steps, depth;
} Expander;

// variables.c
Value *get_variable(const Variables *variables, size_t local);
void set_variable(Expander *expander, size_t local, Value *value);
Variables fork_variables(Expander *expander);
// Makes the current variables those that hold where the edges meet, with phis in the current block.
void merge_variables(Expander *expander, Edges edges);
Value *new_phi(Expander *expander, const Value *like, size_t count);

// loops.c
typedef struct Changes Changes;
Changes *changes_in_loop(Expander *expander, const Activation *call, const Block *header);
// Gives a phi in the current block to each part of a variable that is known to change.
void add_loop_phis(Expander *expander, Changes *changes);
// Adds what differs between the header's variables and a back edge's. False if nothing was new.
bool note_changes(Expander *expander, Changes *changes, const Variables *header,
                  const Variables *latch);
void close_loop_phis(Expander *expander, const Changes *changes, Edges latches);

// memory.c. `like` gives the type, order and place of an access that turns out to be of memory.
Value *add_instruction(Expander *expander, const Value *like, Op op, unsigned count,
                       Value *const *operands);
Value *expand_load(Expander *expander, const Value *like, Value *address);
void expand_store(Expander *expander, const Value *like, Value *address, Value *value);
bool is_private(Value *address);
// The thread's own variables that the instruction can reach take values that depend on it.
void clobber_operands(Expander *expander, Value *instruction);

// blocks.c
Value *inline_call(Expander *expander, const Activation *caller, const Value *call,
                   Function *callee, unsigned count, Value *const *arguments);

// instructions.c
Value *translate(Expander *expander, const Activation *call, const Value *value);
Value *expand_instruction(Expander *expander, const Activation *call, const Value *source);

// primitives.c. `use` is the OP_PRIMITIVE, with its operands translated and its place complete.
Value *slot_value(Expander *expander, const Value *use, Key key);
Value *expand_primitive(Expander *expander, const Value *use);

// groups.c
Value *launch_value(Expander *expander, unsigned which);
// NULL stands for an undefined operand.
Value *add_counted_barrier(Expander *expander, Value like, Value *name, Value *count);
Value *expand_group_primitive(Expander *expander, const Value *use);

// async.c. `use` has the operands of AsyncOperand.
Value *expand_async(Expander *expander, const Value *use);
// NULL if the model does not cover this call.
Value *expand_async_primitive(Expander *expander, const Value *use);
Value *expand_cluster_primitive(Expander *expander, const Value *use);

// launches.c
Value *expand_launch(Expander *expander, const Value *use);
void expand_node_attribute(Expander *expander, const Value *use);

#endif
