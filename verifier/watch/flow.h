// The control flow of one PTX function: its blocks and its nest of loops.
#ifndef CUDALINT_WATCH_FLOW_H
#define CUDALINT_WATCH_FLOW_H

#include "common/ptx/ptx.h"

typedef VEC(size_t) Indices;
typedef VEC(const PtxSymbol *) Registers;
typedef struct FlowLoop FlowLoop;

typedef struct {
  size_t first, end; // Statements.
  Indices successors, predecessors;
  FlowLoop *loop; // The innermost that holds it.
} FlowBlock;

// What keeps a thread in a loop. Filled in by waits.c.
typedef struct {
  bool advances; // Each turn changes what the exit depends on: it computes, and never waits.
  bool has_exit;
  bool is_closed;   // The exit depends on nothing that another thread could change.
  bool has_effects; // It stores, synchronises, sleeps or calls.
  bool may_refresh; // It holds a fence, an acquire or a call, which can empty the cache.
  bool hides_state; // It calls a function that may make progress where the loop cannot see it.
  bool polls_only_shared;
  const PtxStatement *poll; // A read that decides the exit; NULL if there is none.
  bool polls_each_turn;
  Registers exit_state;   // While these stay the same, the thread gets no nearer to leaving.
  Registers effect_state; // While these do too, each turn writes what the last one wrote.
} Waiting;

// Nothing can free a thread that waits here. A working loop with no exit is a server by design.
static inline bool is_endless(const Waiting *waiting) {
  return waiting->is_closed && (waiting->has_exit || !waiting->has_effects);
}

struct FlowLoop {
  size_t index;   // In the function's `loops`.
  size_t header;  // Every turn passes this block.
  Indices blocks; // With those of inner loops.
  FlowLoop *parent;
  Waiting waiting;
};

typedef struct {
  const PtxFunction *function;
  VEC(FlowBlock) blocks;
  size_t *block_of;      // For each statement.
  VEC(FlowLoop *) loops; // Outer loops come before their inner ones.
} Flow;

Flow build_flow(Arena *arena, const PtxFunction *function);
bool loop_holds(const Flow *flow, const FlowLoop *loop, size_t block);
const PtxStatement *last_statement(const Flow *flow, size_t block);
// The byte before which code can be added so that it runs each time the block is entered.
size_t block_entry(const Flow *flow, size_t block);
bool ends_thread_or_function(const PtxInstruction *instruction);
// Whether the block's last statement can leave the loop.
bool exits_loop(const Flow *flow, const FlowLoop *loop, size_t block);

#endif
