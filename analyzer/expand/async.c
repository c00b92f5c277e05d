// Asynchronous work becomes the accesses that it makes, and one instruction for the rest. That
// keeps its name, and so is a gap, unless the trial follows all that it does.
#include "analyzer/expand/expander.h"

enum { SMALLEST_BOX_SIZE = 16, DEEPEST_DESCRIPTOR = 8, OPERANDS_OF_A_THREADS_COPY = 4 };

static Value *add_access(Expander *expander, const Value *work, PtxQueue queue, Value *address,
                         Value *stored) {
  Value *size = work->operands[ASYNC_NUMBER];
  if (size->op == OP_AGGREGATE)
    size = size->operands[size->operand_count - 1];
  if (address->op == OP_UNDEFINED || is_private(address))
    return undefined(expander->graph);
  Value like = {.type = OTHER_TYPE,
                .place = work->place,
                .number = work->async >= PTX_TENSOR_COPY ? SMALLEST_BOX_SIZE
                          : is_constant(size)            ? size->number
                                                         : -1,
                .async = work->async,
                .queue = queue};
  return add_instruction(expander, &like, stored ? OP_STORE : OP_LOAD, stored ? 2 : 1,
                         (Value *[]){address, stored});
}

// A descriptor holds an address in its low bits. NULL if anything is added to that.
static Value *address_in_descriptor(Value *descriptor, unsigned depth) {
  if (descriptor->type.kind == TYPE_POINTER)
    return descriptor;
  bool keeps_address = descriptor->op == OP_CAST || descriptor->op == OP_AND ||
                       descriptor->op == OP_OR || descriptor->op == OP_SHR;
  Value *found = NULL;
  for (unsigned i = 0; depth && keeps_address && i < descriptor->operand_count; i++)
    if (!is_constant(descriptor->operands[i])) {
      found = found ? NULL : address_in_descriptor(descriptor->operands[i], depth - 1);
      if (!found)
        return NULL;
    }
  return found;
}

static void add_accesses(Expander *expander, const Value *work) {
  Value *const *operands = work->operands;
  for (unsigned side = 0; work->queue == PTX_WARPGROUP_QUEUE && side < 2; side++) {
    Value *matrix = address_in_descriptor(operands[side], DEEPEST_DESCRIPTOR);
    if (matrix)
      add_access(expander, work, work->queue, matrix, NULL);
  }
  if (work->async >= PTX_REMOTE_STORE)
    return;
  Value *data =
      add_access(expander, work, work->queue == PTX_BULK_QUEUE ? PTX_BULK_READ_QUEUE : work->queue,
                 operands[ASYNC_SOURCE], NULL);
  if (work->queue != PTX_MBARRIER_QUEUE && !work->update)
    add_access(expander, work, work->queue, operands[ASYNC_ADDRESS], data);
}

Value *expand_async(Expander *expander, const Value *use) {
  Value rest = *use;
  PtxAsync async = use->async;
  if (ptx_moves_data(async))
    add_accesses(expander, use);
  if (async == PTX_COPY || async == PTX_TRIGGER ||
      (async == PTX_BULK_COPY && use->queue == PTX_BULK_QUEUE && !use->update))
    return undefined(expander->graph);
  if (async == PTX_COMMIT || async == PTX_AWAIT_GROUPS || async == PTX_AWAIT_GRID)
    rest.name = NULL;
  return add_instruction(expander, &rest, use->op, ASYNC_OPERANDS, use->operands);
}

// Only a pipeline of thread scope is a queue of groups.
Value *expand_async_primitive(Expander *expander, const Value *use) {
  const Slot *slots = use->model->slots;
  PtxAsync async = slots[KEY_WORK].number;
  if (slots[KEY_SCOPE].kind == SLOT_TYPE &&
      (use->scope != SCOPE_THREAD ||
       (async == PTX_COPY && use->operand_count != OPERANDS_OF_A_THREADS_COPY)))
    return NULL;
  Value *operands[ASYNC_OPERANDS] = {
      slot_value(expander, use, KEY_ADDRESS), slot_value(expander, use, KEY_VALUE),
      slots[KEY_NUMBER].kind == SLOT_TYPE ? use->operands[use->operand_count - 1]
                                          : slot_value(expander, use, KEY_NUMBER)};
  for (unsigned i = 0; i < ASYNC_OPERANDS; i++)
    operands[i] = operands[i] ? operands[i] : undefined(expander->graph);
  return expand_async(expander,
                      &(Value){async == PTX_TEST ? OP_UNKNOWN : OP_OPAQUE, use->type,
                               .operands = operands, .name = use->name, .place = use->place,
                               .async = async,
                               .queue = async <= PTX_TRACK ? PTX_COPY_QUEUE : PTX_NO_QUEUE});
}

// The address and the rank are the last two operands, since a static method may have an object.
Value *expand_cluster_primitive(Expander *expander, const Value *use) {
  Graph *graph = expander->graph;
  if (use->model->effect == EFFECT_CLUSTER_RANK)
    return mix(graph, RANK_IN_CLUSTER, UNSIGNED_TYPE, 1,
               (Value *[]){special(graph, SPECIAL_BLOCK_INDEX)});
  return use->operand_count < 2
             ? undefined(graph)
             : mix(graph, IN_OTHER_BLOCK, POINTER_TYPE, 2, use->operands + use->operand_count - 2);
}
