#include "verifier/watch/async.h"

#include <string.h>

static void add_step(AsyncSteps *steps, Operation operation, const PtxOperand *address) {
  steps->items[steps->count++] = (AsyncStep){operation, address};
}

static void add_side(AsyncSteps *steps, const WatchPlan *plan, const PtxInstruction *copy,
                     PtxPart side) {
  bool reduces = !strcmp(copy->opcode, "red") || ptx_has_qualifier(copy, "reduce");
  add_step(steps,
           (Operation){side == PTX_FROM ? ACTION_READ
                       : reduces        ? ACTION_UPDATE
                                        : ACTION_WRITE,
                       .queue = side == PTX_FROM && copy->queue == PTX_BULK_QUEUE
                                    ? PTX_BULK_READ_QUEUE
                                    : copy->queue,
                       .space = ptx_space_of_part(copy, side),
                       .is_async_proxy = ptx_uses_async_proxy(copy->async),
                       .is_unsized = copy->async == PTX_TENSOR_COPY && !plan->knows_boxes},
           ptx_part(copy, side));
}

static Action last_action_of(const PtxInstruction *instruction) {
  static const Action actions[] = {[PTX_COMMIT] = ACTION_COMMIT,
                                   [PTX_AWAIT_GROUPS] = ACTION_AWAIT_GROUPS,
                                   [PTX_TRACK] = ACTION_COUNT,
                                   [PTX_INIT] = ACTION_INIT,
                                   [PTX_ARRIVE] = ACTION_COUNT,
                                   [PTX_EXPECT] = ACTION_EXPECT,
                                   [PTX_DELIVER] = ACTION_DELIVER,
                                   [PTX_TEST] = ACTION_PASS,
                                   [PTX_PROXY_FENCE] = ACTION_PROXY_FENCE,
                                   [PTX_AWAIT_GRID] = ACTION_AWAIT_GRID};
  return ptx_has_qualifier(instruction, "arrive_drop") ? ACTION_DROP : actions[instruction->async];
}

AsyncSteps steps_of_async(const WatchPlan *plan, const PtxInstruction *instruction) {
  AsyncSteps steps = {0};
  PtxAsync async = instruction->async;
  const PtxOperand *mbarrier = ptx_part(instruction, PTX_ON_MBARRIER);
  if (async == PTX_PRODUCT) {
    add_step(&steps,
             (Operation){ACTION_READ, .queue = instruction->queue, .space = PTX_SPACE_SHARED,
                         .is_async_proxy = true},
             NULL);
  } else if (ptx_moves_data(async)) {
    if (async != PTX_REMOTE_STORE)
      add_side(&steps, plan, instruction, PTX_FROM);
    add_side(&steps, plan, instruction, PTX_TO);
  } else if (async && async <= PTX_AWAIT_GRID) {
    if (async == PTX_TRACK)
      add_step(&steps, (Operation){ACTION_TRACK, .queue = instruction->queue}, mbarrier);
    if (async == PTX_ARRIVE && ptx_part(instruction, PTX_BYTES))
      add_step(&steps, (Operation){.action = ACTION_EXPECT}, mbarrier);
    if (async != PTX_TRACK || ptx_arrives_when_done(instruction))
      add_step(&steps,
               (Operation){last_action_of(instruction), .queue = instruction->queue,
                           .space = ptx_space_of_part(instruction, PTX_TO)},
               mbarrier);
  }
  return steps;
}

static size_t depth_of(const PtxLocation *location) {
  return location ? 1 + depth_of(location->inlined_at) : 0;
}

// Compares the outermost frames that differ.
static int compare_places(const PtxLocation *a, const PtxLocation *b) {
  if (!a || !b)
    return 0;
  size_t left = depth_of(a), right = depth_of(b);
  if (left != right)
    return left > right ? compare_places(a->inlined_at, b) : compare_places(a, b->inlined_at);
  int outer = compare_places(a->inlined_at, b->inlined_at);
  return outer || a->file != b->file ? outer : (a->line > b->line) - (a->line < b->line);
}

static const PtxStatement *first_reader(const PtxFunction *function, const Indices *readers,
                                        const PtxOperand *result, size_t load) {
  const PtxStatement *first = NULL;
  EACH (part, result->parts) {
    const PtxStatement *reader = first_reader(function, readers, part, load);
    first = reader && (!first || reader < first) ? reader : first;
  }
  for (size_t i = 0; is_register(result) && !first && i < readers[result->symbol->index].count; i++)
    if (readers[result->symbol->index].items[i] > load)
      first = &function->statements.items[readers[result->symbol->index].items[i]];
  return first;
}

// nvcc may put arithmetic off until after an arrival, so the source must agree.
bool is_in_flight_at_arrival(const PtxFunction *function, const Indices *readers, size_t load) {
  const PtxStatement *at = &function->statements.items[load];
  const PtxStatement *use = first_reader(function, readers, at->instruction.operands.items, load);
  for (; use && at < use && at->instruction.class != PTX_BARRIER; at++)
    if (at->instruction.async == PTX_ARRIVE && compare_places(use->location, at->location) > 0)
      return true;
  return false;
}

bool reaches_other_blocks(const PtxInstruction *instruction) {
  return instruction->opcode &&
         (!strcmp(instruction->opcode, "mapa") || ptx_part(instruction, PTX_RECEIVERS));
}
