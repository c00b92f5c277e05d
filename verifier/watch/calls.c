#include "verifier/watch/calls.h"

#include <string.h>

bool reads_clock(const PtxInstruction *instruction) {
  EACH (operand, instruction->operands)
    if (operand->kind == PTX_OPERAND_NAME && !operand->symbol &&
        (!strncmp(operand->text, "%clock", 6) || !strncmp(operand->text, "%globaltimer", 12)))
      return true;
  return false;
}

const PtxFunction *callee_of(const CallGraph *graph, const PtxInstruction *call) {
  const PtxOperand *name = ptx_destination(call);
  if (!name || name->kind != PTX_OPERAND_NAME || name->symbol)
    return NULL;
  return map_get(&graph->by_name, name->text, strlen(name->text));
}

CallEffects call_effects(const CallGraph *graph, const PtxInstruction *call) {
  const PtxFunction *callee = callee_of(graph, call);
  return callee ? graph->effects[callee - graph->module->functions.items]
                : (CallEffects){true, true};
}

// Trying a lock is the one write that leaves nothing behind when it is repeated.
static bool hides_state(const PtxInstruction *instruction) {
  switch (instruction->class) {
  case PTX_STORE:
    return instruction->space != PTX_SPACE_PARAM;
  case PTX_ATOMIC:
    return !ptx_has_qualifier(instruction, "cas") && !ptx_has_qualifier(instruction, "exch");
  case PTX_REDUCTION:
  case PTX_ASYNCHRONOUS:
  case PTX_UNKNOWN:
    return true;
  default:
    return reads_clock(instruction);
  }
}

static void add_callees(Arena *arena, CallGraph *graph, size_t caller, const PtxInstruction *call) {
  const PtxFunction *functions = graph->module->functions.items, *callee = callee_of(graph, call);
  if (callee) {
    PUSH(arena, graph->callees[caller], (size_t)(callee - functions));
    return;
  }
  for (size_t i = 0; i < graph->module->functions.count; i++)
    if (!functions[i].is_kernel)
      PUSH(arena, graph->callees[caller], i);
}

static void scan_function(Arena *arena, CallGraph *graph, size_t index) {
  const PtxFunction *function = &graph->module->functions.items[index];
  CallEffects *effects = &graph->effects[index];
  if (!function->has_body && strcmp(function->name, "vprintf") != 0)
    *effects = (CallEffects){true, true};
  EACH (statement, function->statements) {
    const PtxInstruction *instruction = &statement->instruction;
    if (statement->kind != PTX_STATEMENT_INSTRUCTION)
      continue;
    effects->hides_state |= hides_state(instruction);
    effects->may_end_thread |= instruction->class == PTX_EXIT || instruction->class == PTX_TRAP;
    if (instruction->class == PTX_CALL)
      add_callees(arena, graph, index, instruction);
  }
}

static void spread_effects(CallGraph *graph) {
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t caller = 0; caller < graph->module->functions.count; caller++) {
      CallEffects *own = &graph->effects[caller];
      EACH (callee, graph->callees[caller]) {
        CallEffects called = graph->effects[*callee];
        changed |=
            called.hides_state > own->hides_state || called.may_end_thread > own->may_end_thread;
        own->hides_state |= called.hides_state;
        own->may_end_thread |= called.may_end_thread;
      }
    }
  }
}

CallGraph build_call_graph(Arena *arena, const PtxModule *module) {
  size_t count = module->functions.count;
  CallGraph graph = {.module = module,
                     .callees = NEW_ARRAY(arena, Indices, count),
                     .effects = NEW_ARRAY(arena, CallEffects, count)};
  EACH (function, module->functions) {
    void **slot = map_slot(arena, &graph.by_name, function->name, strlen(function->name));
    if (!*slot || function->has_body)
      *slot = function;
  }
  for (size_t i = 0; i < count; i++)
    scan_function(arena, &graph, i);
  spread_effects(&graph);
  return graph;
}

Indices reachable_functions(Arena *arena, const CallGraph *graph, size_t function) {
  Arena scratch = {0};
  bool *seen = NEW_ARRAY(&scratch, bool, graph->module->functions.count);
  Indices reached = {0};
  PUSH(arena, reached, function);
  seen[function] = true;
  for (size_t i = 0; i < reached.count; i++) {
    const Indices *callees = &graph->callees[reached.items[i]];
    EACH (callee, *callees) {
      if (!seen[*callee])
        PUSH(arena, reached, *callee);
      seen[*callee] = true;
    }
  }
  arena_free(&scratch);
  return reached;
}
