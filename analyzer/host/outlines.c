// What can be told of host code without running it.
#include "analyzer/facts/facts.h"
#include "analyzer/host/rehearsal.h"

const Model *host_model(Rehearsal *rehearsal, Function *function) {
  static const Model none;
  void **slot = map_slot(rehearsal->scratch, &rehearsal->models, &function, sizeof(Function *));
  if (!*slot) {
    const Model *model = find_model(rehearsal->scratch, function->name);
    bool applies = model && is_for_host(model) &&
                   (function->is_library || model->is_users ||
                    (!function->has_body && model->effect != EFFECT_SUCCEED));
    *slot = (void *)(applies ? model : &none);
  }
  return *slot == &none ? NULL : *slot;
}

static const void *home_of(const Value *address) {
  while (address->op == OP_ELEMENT)
    address = address->operands[0];
  return address->op == OP_FIELD || address->op == OP_GLOBAL ? address->symbol : NULL;
}

Made made_at_home(const Rehearsal *rehearsal, const Value *address) {
  const void *home = home_of(address);
  const Made *made = home ? map_get(&rehearsal->homes, &home, sizeof home) : NULL;
  return made ? *made : MADE_UNKNOWN;
}

static void note_home(Rehearsal *rehearsal, const Value *address, Made made) {
  const void *home = home_of(address);
  if (!home)
    return;
  Made **known = (Made **)map_slot(rehearsal->scratch, &rehearsal->homes, &home, sizeof home);
  if (!*known)
    *(*known = NEW(rehearsal->scratch, Made)) = made;
  **known = **known == made ? made : MADE_UNKNOWN;
}

static const Value *operand_in(const Value *instruction, const Model *model, Key key) {
  unsigned position = model->slots[key].number + (instruction->op == OP_CALL);
  return model->slots[key].kind >= SLOT_VALUE && position < instruction->operand_count
             ? instruction->operands[position]
             : NULL;
}

static void note_result(Rehearsal *rehearsal, const Value *instruction, const Model *model) {
  const Value *result = operand_in(instruction, model, KEY_RESULT),
              *flags = operand_in(instruction, model, KEY_FLAGS);
  Made made = model->effect == EFFECT_ALLOCATE ? MADE_PINNED : MADE_UNKNOWN;
  if (model->effect == EFFECT_CREATE_STREAM)
    made = flags && is_number(flags, 1) ? MADE_NON_BLOCKING_STREAM : MADE_BLOCKING_STREAM;
  if (result)
    note_home(rehearsal, result, made);
}

static const void *home_of_handle(const Value *call, const Model *model) {
  const Value *handle = operand_in(call, model, KEY_HANDLE);
  return handle && handle->op == OP_LOAD ? home_of(handle->operands[0]) : NULL;
}

// The call itself stands for a stream that is not known.
static void note_binding(Rehearsal *rehearsal, const Value *call, const Model *model) {
  const void *home = home_of_handle(call, model);
  const Value *stream = operand_in(call, model, KEY_STREAM);
  if (!home || !stream)
    return;
  const Value *variable = stream->op == OP_LOAD ? stream->operands[0] : call;
  const Value **known =
      (const Value **)map_slot(rehearsal->scratch, &rehearsal->bindings, &home, sizeof home);
  bool agrees = variable->op == OP_GLOBAL &&
                (!*known || ((*known)->op == OP_GLOBAL && (*known)->symbol == variable->symbol));
  *known = agrees ? variable : call;
}

const Value *stream_bound_at_home(const Rehearsal *rehearsal, const Value *call,
                                  const Model *model) {
  const void *home = home_of_handle(call, model);
  const Value *variable = home ? map_get(&rehearsal->bindings, &home, sizeof home) : NULL;
  return variable && variable->op == OP_GLOBAL ? variable : NULL;
}

static bool decides_branch(const Value *instruction) {
  return instruction->block->end == END_BRANCH &&
         mentions(instruction->block->condition, instruction);
}

static void add_model(Rehearsal *rehearsal, Outline *outline, const Value *instruction,
                      const Model *model) {
  Effect effect = model->effect;
  const Value *stream = operand_in(instruction, model, KEY_STREAM);
  note_result(rehearsal, instruction, model);
  if (effect == EFFECT_BIND_STREAM)
    note_binding(rehearsal, instruction, model);
  outline->work += effect == EFFECT_LAUNCH || effect == EFFECT_ALLOCATE ||
                   (effect >= EFFECT_ENQUEUE && effect <= EFFECT_BIND_STREAM);
  outline->waits += effect >= EFFECT_RECORD && effect <= EFFECT_MAY_WAIT;
  outline->asks |= effect == EFFECT_CURRENT_STREAM;
  outline->overlaps |= effect == EFFECT_CREATE_STREAM || effect == EFFECT_ALLOCATE ||
                       (stream && !is_number(stream, 0)) ||
                       (effect == EFFECT_ENQUEUE && !model->slots[KEY_BLOCKS].kind) ||
                       (effect == EFFECT_LAUNCH && model->slots[KEY_CONFIG].kind);
  Slot order = model->slots[KEY_ORDER];
  outline->polls |=
      effect == EFFECT_COMPARE_EXCHANGE || effect == EFFECT_FENCE ||
      (effect == EFFECT_LOAD && !(order.kind == SLOT_NUMBER && order.number == ORDER_WEAK)) ||
      (effect == EFFECT_ATOMIC && instruction->block->loop && decides_branch(instruction));
}

static void add_outline(Outline *outline, const Outline *part) {
  enum { LARGEST = 1 << 24 };
  unsigned *sums[] = {&outline->size, &outline->work, &outline->waits};
  const unsigned parts[] = {part->size, part->work, part->waits};
  for (size_t i = 0; i < COUNT_OF(sums); i++)
    *sums[i] = *sums[i] + parts[i] < LARGEST ? *sums[i] + parts[i] : LARGEST;
  outline->overlaps |= part->overlaps;
  outline->polls |= part->polls;
}

static void add_call(Rehearsal *rehearsal, Outline *outline, const Value *call) {
  Function *callee = call->operands[0]->op == OP_FUNCTION ? call->operands[0]->function : NULL;
  const Model *model = callee ? host_model(rehearsal, callee) : NULL;
  if (model) {
    add_model(rehearsal, outline, call, model);
  } else if (callee && !callee->is_library && callee->has_body) {
    const Outline *inner = outline_of(rehearsal, callee);
    add_outline(outline, inner);
    outline->asks |= inner->asks && !inner->work;
  } else if (!callee || !callee->is_library) {
    outline->waits++;
  }
}

static void add_block(Rehearsal *rehearsal, Outline *outline, const Block *block) {
  EACH (each, block->instructions) {
    const Value *instruction = *each;
    outline->size++;
    if (instruction->op == OP_PRIMITIVE)
      add_model(rehearsal, outline, instruction, instruction->model);
    else if (instruction->op == OP_CALL)
      add_call(rehearsal, outline, instruction);
    else if (instruction->op == OP_STORE && !is_number(instruction->operands[1], 0))
      note_home(rehearsal, instruction->operands[0], MADE_UNKNOWN);
    outline->polls |= instruction->op == OP_LOAD && instruction->order != ORDER_WEAK;
  }
}

const Outline *outline_of(Rehearsal *rehearsal, Function *function) {
  void **slot = map_slot(rehearsal->scratch, &rehearsal->outlines, &function, sizeof(Function *));
  if (*slot)
    return *slot;
  Outline *outline = *slot = NEW(rehearsal->scratch, Outline);
  summary_of(function, function->sides & SIDE_HOST ? SIDE_HOST : SIDE_DEVICE);
  if (!function->body)
    return outline;
  Outline whole = {0};
  EACH (block, function->body->blocks)
    add_block(rehearsal, &whole, *block);
  *outline = whole;
  PUSH(rehearsal->scratch, rehearsal->reached, function);
  return outline;
}

// Blocks stand after their forward predecessors, so one sweep finds what each side leads to.
Outline outline_of_side(HostRun *run, const Graph *body, const Block *branch, unsigned side) {
  uint8_t *sides = NEW_ARRAY(run->arena, uint8_t, body->blocks.count);
  Outline outline = {0};
  unsigned open = 0, own = 1U << side;
  for (unsigned id = branch->id; id == branch->id || open; id++) {
    const Block *block = body->blocks.items[id];
    open -= sides[id] == own;
    for (unsigned slot = 0; slot < successor_count(block); slot++) {
      unsigned next = block->next[slot]->id;
      if (next <= id)
        continue;
      open -= sides[next] == own;
      sides[next] |= (uint8_t)(block == branch ? 1U << slot : sides[id]);
      open += sides[next] == own;
    }
    if (sides[id] != own || block->is_doomed)
      continue;
    unsigned work = outline.work;
    add_block(run->rehearsal, &outline, block);
    outline.is_untraveled |=
        outline.work > work && !map_get(run->traveled, &block, sizeof(Block *));
  }
  return outline;
}
