// One instruction: a load, a store, or a call that is followed, modelled or passed over.
#include "analyzer/expand/expand.h"
#include "analyzer/host/rehearsal.h"

enum { DEEPEST_CALL = 40, LARGEST_IDLE_CALLEE = 600, HEAVIEST_LIBRARY_CALLEE = 60 };

static Value *operand_of_use(const ModelUse *use, Key key) {
  Slot slot = use->model->slots[key];
  if (slot.kind == SLOT_TYPE && use->callee && use->callee->stream_parameters)
    slot = (Slot){SLOT_VALUE, (unsigned)__builtin_ctzll(use->callee->stream_parameters)};
  return slot.kind >= SLOT_VALUE && slot.number < use->count ? use->operands[slot.number] : NULL;
}

Value *field_of_use(HostRun *run, const ModelUse *use, Key key) {
  Slot slot = use->model->slots[key];
  Value *operand = operand_of_use(use, key);
  if (slot.kind == SLOT_NUMBER)
    return constant(run->graph, INT_TYPE, slot.number);
  return operand && (slot.kind == SLOT_POINTEE || slot.kind == SLOT_REFERENCE)
             ? load_at(run, operand, POINTER_TYPE)
             : operand;
}

Value *deliver(HostRun *run, const ModelUse *use, Value *value) {
  Value *address = operand_of_use(use, KEY_RESULT);
  if (!address)
    return value;
  if (value->op == OP_ALLOCATION && !value->name)
    value->name = written_name(run, address);
  write_at(run, address, value);
  return constant(run->graph, INT_TYPE, 0);
}

static bool is_own_memory(HostRun *run, Value *address) {
  const Value *root = address_root(address);
  return run->scout ? root->op == OP_LOCAL : !is_pinned(run, root) || !run->pending.count;
}

static Value *load(HostRun *run, Place place, const Value *source, Value *address, bool is_strong) {
  if (is_strong && !run->scout)
    doubt(run);
  if (!is_own_memory(run, address)) {
    size_t hazards = run->rehearsal->hazards->all.count;
    Value *value = unknown_value(run, source->type);
    note_touch(run, place, address, constant(run->graph, INDEX_TYPE, source->number), false,
               is_strong);
    if (!run->scout && run->rehearsal->hazards->all.count > hazards) {
      run->early_read = value;
      run->hazards_before_it = hazards;
    }
    return value;
  }
  return is_strong ? unknown_value(run, source->type) : load_at(run, address, source->type);
}

static void store(HostRun *run, Place place, Value *address, Value *length, Value *value,
                  bool is_strong) {
  if (!is_own_memory(run, address))
    note_touch(run, place, address, length, true, is_strong);
  const Value *root = address_root(address);
  if (run->scout ? root->op == OP_LOCAL : !is_pinned(run, root) || root->op == OP_LOCAL)
    write_at(run, address, value);
}

void pass_over(HostRun *run, const ModelUse *use) {
  for (unsigned i = 0; i < use->count; i++) {
    Value *operand = use->operands[i];
    bool is_read_only = i < 63 && use->source->read_only >> (i + (use->callee != NULL)) & 1;
    if (operand->type.kind == TYPE_POINTER && !is_read_only &&
        (!run->scout || address_root(operand)->op == OP_LOCAL))
      forget_pointee(run, operand);
  }
}

static Value *access_memory(HostRun *run, const ModelUse *use) {
  const Model *model = use->model;
  Value *address = field_of_use(run, use, KEY_ADDRESS), *size = field_of_use(run, use, KEY_SIZE);
  Slot order = model->slots[KEY_ORDER];
  bool is_strong = order.kind != SLOT_NUMBER || order.number != ORDER_WEAK;
  if (!address)
    return unknown_value(run, use->source->type);
  if (model->effect == EFFECT_LOAD)
    return load(run, use->place, use->source, address, is_strong);
  Value *source =
      model->slots[KEY_VALUE].kind == SLOT_POINTEE ? operand_of_use(use, KEY_VALUE) : NULL;
  if (source && !is_own_memory(run, source))
    note_touch(run, use->place, source, size, false, is_strong);
  store(run, use->place, address, size, unknown_value(run, OTHER_TYPE), is_strong);
  if (size && !run->scout)
    forget_pointee(run, address);
  if (is_strong && model->effect != EFFECT_STORE && !run->scout)
    doubt(run);
  return unknown_value(run, use->source->type);
}

static Value *allocate_pinned(HostRun *run, const ModelUse *use) {
  Value *registered = field_of_use(run, use, KEY_ADDRESS);
  Value *memory = registered ? address_root(registered) : made_value(run, MADE_PINNED, NULL);
  Object *object = object_of(run, memory);
  object->is_registered = true;
  object->size = field_of_use(run, use, KEY_SIZE);
  return registered ? constant(run->graph, INT_TYPE, 0) : deliver(run, use, memory);
}

static Value *use_primitive(HostRun *run, const ModelUse *use) {
  Effect effect = use->model->effect;
  Type type = use->source->type;
  if (effect <= EFFECT_COMPARE_EXCHANGE)
    return access_memory(run, use);
  if (effect == EFFECT_ALLOCATE)
    return allocate_pinned(run, use);
  if (effect == EFFECT_LAUNCH && !run->scout) {
    enqueue_launch(run, use);
    return constant(run->graph, INT_TYPE, 0);
  }
  if (run->scout && (effect == EFFECT_GROUP_RANK || effect == EFFECT_LANE)) {
    run->scout->has_guessed = true;
    return run->scout->specials[SPECIAL_THREAD_INDEX];
  }
  Value *first = field_of_use(run, use, KEY_VALUE), *second = field_of_use(run, use, KEY_EXPECTED);
  if (effect == EFFECT_COPY && first)
    return deliver(run, use, first);
  if (effect >= EFFECT_MIN && effect <= EFFECT_MULTIPLY && first && second)
    return binary(run->graph,
                  effect == EFFECT_MIN   ? OP_MIN
                  : effect == EFFECT_MAX ? OP_MAX
                                         : OP_MUL,
                  type, first, second);
  pass_over(run, use);
  return effect == EFFECT_DEVICE_QUERY ? constant(run->graph, type, 0) : unknown_value(run, type);
}

static bool is_followed(HostRun *run, Function *callee) {
  if (!callee->has_body || callee->is_kernel || run->depth >= DEEPEST_CALL)
    return false;
  const Summary *summary = summary_of(callee, run->scout ? SIDE_DEVICE : SIDE_HOST);
  if (!callee->body || callee->body->is_irreducible)
    return false;
  if (callee->is_library)
    return summary->weight <= HEAVIEST_LIBRARY_CALLEE;
  const Outline *outline = outline_of(run->rehearsal, callee);
  return run->scout || outline->work || outline->waits || outline->asks ||
         outline->size <= LARGEST_IDLE_CALLEE || run->pending.count;
}

// A method that changes nothing gives the same again while its object is unchanged.
static Value *skip_call(HostRun *run, const ModelUse *use) {
  Function *callee = use->callee;
  bool is_quiet = callee && (callee->is_library || callee->takes_status ||
                             (callee->body && !outline_of(run->rehearsal, callee)->waits));
  if (!run->scout && (!is_quiet || (callee->is_library && callee->stream_parameters)))
    doubt(run);
  if (callee && callee->is_library && use->count == 1 && use->source->read_only & 2) {
    Value *object = read_at(run, use->operands[0]);
    if (object->op != OP_UNDEFINED)
      return mix(run->graph, callee->name, use->source->type, 1, &object);
  }
  pass_over(run, use);
  return unknown_value(run, use->source->type);
}

static Value *run_call(HostRun *run, ModelUse *use, Value *target) {
  if (use->source->name && use->count) {
    Value *override = read_at(run, field_address(run->graph, use->operands[0], use->source->name));
    // Without the object's class, any override may run.
    target = override->op == OP_FUNCTION ? override : undefined(run->graph);
  }
  use->callee = target->op == OP_FUNCTION ? target->function : NULL;
  use->model = use->callee ? host_model(run->rehearsal, use->callee) : NULL;
  if (use->model && use->model->effect == EFFECT_CONTAINER)
    return use_container(run, use);
  if (use->model && (!run->scout || use->model->effect == EFFECT_HOST_ACCESS))
    return use_streams(run, use);
  if (!use->callee || !is_followed(run, use->callee))
    return skip_call(run, use);
  return run_function(run, use->place.frame, use->place.span, use->callee,
                      (Values){use->operands, use->count, 0});
}

Value *run_instruction(HostRun *run, const HostFrame *call, const Value *source) {
  Value *operands[source->operand_count + 1];
  for (unsigned i = 0; i < source->operand_count; i++)
    operands[i] = value_in(run, call, source->operands[i]);
  Place place = {source->place.span ? source->place.span : &call->frame->function->at, call->frame};
  bool is_strong = source->order != ORDER_WEAK, is_call = source->op == OP_CALL;
  if (!source->operand_count && source->op == OP_OPAQUE && source->type.kind == TYPE_POINTER)
    return made_value(run, MADE_PAGEABLE, NULL);
  if (source->op == OP_LOAD && source->operand_count)
    return load(run, place, source, operands[0], is_strong);
  if (source->op == OP_STORE && source->operand_count == 2) {
    store(run, place, operands[0], constant(run->graph, INDEX_TYPE, source->number), operands[1],
          is_strong);
    return NULL;
  }
  if (is_call && !source->operand_count)
    return NULL;
  ModelUse use = {.source = source,
                  .operands = operands + is_call,
                  .count = source->operand_count - is_call,
                  .place = place};
  if (is_call)
    return run_call(run, &use, operands[0]);
  use.model = source->op == OP_PRIMITIVE ? source->model : NULL;
  if (use.model)
    return use_primitive(run, &use);
  // An expression that did not compile may have been a wait.
  if (source->op == OP_UNKNOWN && !run->scout)
    doubt(run);
  pass_over(run, &use);
  return unknown_value(run, source->type);
}
