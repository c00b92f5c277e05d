// One instruction of a callee, in the terms of the graph that it is inlined into.
#include "analyzer/expand/expander.h"
#include "common/base/text.h"

// Outside kernels, a quiet callee heavier than this is analysed as a root of its own instead.
static const unsigned heaviest_quiet_callee[] = {[SIDE_HOST] = 400, [SIDE_DEVICE] = 4000};
static const unsigned most_steps[] = {[SIDE_HOST] = 200000, [SIDE_DEVICE] = 1000000};
// No folding of constants brings a callee of this weight within the steps, so it gets only a few.
enum { DEEPEST_CALL = 200, HOPELESS_WEIGHT = 100000000, STEPS_OF_A_GLIMPSE = 20000 };

static Value **translate_operands(Expander *expander, const Activation *call, const Value *value,
                                  Value **operands) {
  for (unsigned i = 0; i < value->operand_count; i++)
    operands[i] = translate(expander, call, value->operands[i]);
  return operands;
}

Value *translate(Expander *expander, const Activation *call, const Value *value) {
  Graph *graph = expander->graph;
  if (!is_pure(value))
    return call->results[value->id] ? call->results[value->id] : undefined(graph);
  if (value->op == OP_PARAMETER)
    return value->number < call->argument_count ? call->arguments[value->number] : undefined(graph);
  if (value->op == OP_SPECIAL)
    return launch_value(expander, (unsigned)value->number);
  Value pattern = *value, *operands[value->operand_count + 1];
  pattern.operands = translate_operands(expander, call, value, operands);
  if (value->op == OP_LOCAL)
    pattern.number += call->first_local;
  // The thread's own objects have their members by name, whichever class declares them.
  if (value->op == OP_BASE && value->operand_count)
    return is_private(operands[0]) ? operands[0]
                                   : indexed(graph, OP_OFFSET, operands[0],
                                             constant(graph, INDEX_TYPE, value->number), 1);
  if (value->operand_count != 2)
    return pure_value(graph, &pattern);
  if (value->op == OP_MEMBER)
    return member_of(graph, operands[0], operands[1]);
  if (value->op == OP_OFFSET || value->op == OP_ELEMENT)
    return indexed(graph, value->op, operands[0], operands[1], value->number);
  return pure_value(graph, &pattern);
}

static bool is_active(const Frame *frame, const Function *function) {
  while (frame && frame->function != function)
    frame = frame->caller;
  return frame;
}

static bool should_inline(Expander *expander, const Activation *call, Function *callee) {
  if (!callee->has_body || callee->is_kernel || is_active(call->frame, callee))
    return false;
  const Summary *summary = summary_of(callee, expander->side);
  if (callee->is_library && expander->side == SIDE_HOST)
    return summary->weight <= HEAVIEST_HOST_LIBRARY_CALLEE &&
           expander->steps < most_steps[expander->side];
  if (summary->weight >= HOPELESS_WEIGHT &&
      expander->steps < most_steps[expander->side] - STEPS_OF_A_GLIMPSE)
    expander->steps = most_steps[expander->side] - STEPS_OF_A_GLIMPSE;
  const char *obstacle =
      callee->body->is_irreducible ? "it jumps into the middle of a loop"
      : expander->steps >= most_steps[expander->side] || expander->depth >= DEEPEST_CALL
          ? "its calls are too many to follow"
          : NULL;
  bool matters = summary->synchronizes || expander->is_in_kernel;
  if (!obstacle && (matters || summary->weight <= heaviest_quiet_callee[expander->side]))
    return true;
  if (matters && expander->side == SIDE_DEVICE)
    expander->result.loss = obstacle;
  if (!callee->is_library && !(callee->queued_sides & expander->side) && !expander->result.loss) {
    callee->queued_sides |= expander->side;
    PUSH(expander->graph->arena, expander->result.skipped, callee);
  }
  return false;
}

// A device library function with no body, such as sinf, only computes unless a pointer is involved.
static bool only_computes(const Value *call) {
  EACH_OPERAND (operand, call)
    if (operand != call->operands && (*operand)->type.kind == TYPE_POINTER)
      return false;
  return call->operand_count > 1 && call->type.kind != TYPE_POINTER;
}

static bool is_scalar(Type type) {
  return type.kind != TYPE_OTHER && type.kind != TYPE_POINTER;
}

// Whoever defines it, a function from numbers to a number is no barrier and reaches no array.
static bool maps_numbers(const Value *call) {
  EACH_OPERAND (operand, call)
    if (operand != call->operands && !is_scalar((*operand)->type))
      return false;
  return call->operand_count > 1 && is_scalar(call->type);
}

static Value *expand_call(Expander *expander, const Activation *call, const Value *source,
                          Value *use) {
  if (use->name && use->operand_count > 1 && address_root(use->operands[1])->op == OP_LOCAL) {
    Value *slot = field_address(expander->graph, use->operands[1], use->name);
    Value *override = expand_load(expander, &(Value){.type = POINTER_TYPE}, slot);
    use->operands[0] = override->op == OP_FUNCTION ? override : use->operands[0];
  }
  Function *callee = use->operands[0]->op == OP_FUNCTION ? use->operands[0]->function : NULL;
  if (callee && should_inline(expander, call, callee)) {
    callee->definition->was_inlined = true;
    Value *result =
        inline_call(expander, call, source, callee, use->operand_count - 1, use->operands + 1);
    return use->type.kind == TYPE_BOOL ? truth(expander->graph, result) : result;
  }
  bool is_on_device = expander->side == SIDE_DEVICE;
  // clang declares a builtin where it is first used.
  bool is_builtin = callee && after_prefix(callee->name, "__builtin_");
  if (callee && (callee->is_library || is_builtin) && !callee->has_body && is_on_device &&
      (only_computes(use) || (is_builtin && use->operand_count == 1)))
    return mix(expander->graph, callee->name, use->type, use->operand_count - 1, use->operands + 1);
  if (is_on_device && !(callee && callee->has_body) && maps_numbers(use))
    return mix(expander->graph, "result", use->type, use->operand_count, use->operands);
  bool is_quiet = callee && is_on_device &&
                  (callee->has_body ? !summary_of(callee, SIDE_DEVICE)->synchronizes
                                    : callee->is_library || is_builtin);
  Value *instruction = add_instruction(expander, use, is_quiet ? OP_OPAQUE : OP_CALL,
                                       use->operand_count, use->operands);
  instruction->name = is_quiet ? NULL : instruction->name;
  clobber_operands(expander, instruction);
  return instruction;
}

Value *expand_instruction(Expander *expander, const Activation *call, const Value *source) {
  Value use = *source, *operands[source->operand_count + 1];
  use.operands = translate_operands(expander, call, source, operands);
  use.place =
      (Place){source->place.span ? source->place.span : &call->frame->function->at, call->frame};
  if (source->op == OP_LOAD && source->operand_count == 1)
    return expand_load(expander, &use, operands[0]);
  if (source->op == OP_STORE && source->operand_count == 2) {
    expand_store(expander, &use, operands[0], operands[1]);
    return NULL;
  }
  if (source->op == OP_CALL && source->operand_count)
    return expand_call(expander, call, source, &use);
  if (source->op == OP_PRIMITIVE)
    return expand_primitive(expander, &use);
  if (source->async && source->op != OP_FENCE)
    return expand_async(expander, &use);
  Value *instruction = add_instruction(expander, &use, source->op, source->operand_count, operands);
  if (source->op == OP_UNKNOWN || source->op == OP_OPAQUE || source->op == OP_ATOMIC)
    clobber_operands(expander, instruction);
  return instruction;
}
