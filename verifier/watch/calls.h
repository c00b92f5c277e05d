// Which functions of a module call which, and what a call can do out of its caller's sight.
#ifndef CUDALINT_WATCH_CALLS_H
#define CUDALINT_WATCH_CALLS_H

#include "common/base/map.h"
#include "verifier/watch/flow.h"

typedef struct {
  bool may_end_thread;
  bool hides_state; // It stores, counts or reads a clock.
} CallEffects;

typedef struct {
  const PtxModule *module;
  Map by_name;
  Indices *callees;     // For each function; an indirect call may reach any that is not a kernel.
  CallEffects *effects; // For each function, with its callees.
} CallGraph;

CallGraph build_call_graph(Arena *arena, const PtxModule *module);
// NULL for an indirect call.
const PtxFunction *callee_of(const CallGraph *graph, const PtxInstruction *call);
CallEffects call_effects(const CallGraph *graph, const PtxInstruction *call);
// The function and all that it can call.
Indices reachable_functions(Arena *arena, const CallGraph *graph, size_t function);
bool reads_clock(const PtxInstruction *instruction);

#endif
