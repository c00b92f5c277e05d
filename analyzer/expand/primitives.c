// Turns a call that has a model into the operations that the model names.
#include "analyzer/expand/expander.h"

static Value *operand_in(const Value *use, Key key) {
  Slot slot = use->model->slots[key];
  return slot.kind >= SLOT_VALUE && slot.number < use->operand_count ? use->operands[slot.number]
                                                                     : NULL;
}

// -1 if an operand gives it, and is not a constant.
static int64_t size_accessed(const Value *use) {
  const Value *size = operand_in(use, KEY_SIZE);
  return !size ? use->number : is_constant(size) ? size->number : -1;
}

Value *slot_value(Expander *expander, const Value *use, Key key) {
  Slot slot = use->model->slots[key];
  if (slot.kind == SLOT_NUMBER)
    return constant(expander->graph, INT_TYPE, slot.number);
  Value *operand = operand_in(use, key);
  Value like = {.type = OTHER_TYPE, .place = use->place, .number = size_accessed(use)};
  if (operand && (slot.kind == SLOT_POINTEE || slot.kind == SLOT_REFERENCE))
    return expand_load(expander, &like, operand);
  return operand;
}

static Value *slot_or_undefined(Expander *expander, const Value *use, Key key) {
  Value *value = slot_value(expander, use, key);
  return value ? value : undefined(expander->graph);
}

static void store_to_slot(Expander *expander, const Value *use, Key key, Value *value) {
  Value *address = operand_in(use, key);
  if (address)
    expand_store(expander, &(Value){.type = value->type, .place = use->place}, address, value);
}

// Gives `otherwise` for an operand that is missing or not a constant, which is the strongest
// choice.
static unsigned decode(const Value *operand, const unsigned *meanings, size_t count,
                       unsigned otherwise) {
  bool is_known = operand && is_constant(operand) && (uint64_t)operand->number < count;
  return is_known ? meanings[operand->number] : otherwise;
}

static Order order_of(const Value *use) {
  static const unsigned c_orders[] = {ORDER_RELAXED, ORDER_ACQUIRE, ORDER_ACQUIRE, ORDER_RELEASE};
  Slot slot = use->model->slots[KEY_ORDER];
  if (slot.kind == SLOT_NUMBER)
    return slot.number;
  return decode(operand_in(use, KEY_ORDER), c_orders, COUNT_OF(c_orders), ORDER_ACQ_REL);
}

static Scope scope_of(const Value *use) {
  static const unsigned builtin_scopes[] = {SCOPE_THREAD, SCOPE_BLOCK, SCOPE_CLUSTER, SCOPE_DEVICE};
  static const unsigned library_scopes[] = {SCOPE_SYSTEM, SCOPE_DEVICE, SCOPE_BLOCK,
                                            [10] = SCOPE_THREAD};
  Slot slot = use->model->slots[KEY_SCOPE];
  if (slot.kind == SLOT_NUMBER || slot.kind == SLOT_TYPE)
    return slot.kind == SLOT_TYPE ? use->scope : slot.number;
  if (slot.kind == SLOT_ABSENT)
    return decode(operand_in(use, KEY_LIBRARY_SCOPE), library_scopes, COUNT_OF(library_scopes),
                  SCOPE_SYSTEM);
  return decode(operand_in(use, KEY_SCOPE), builtin_scopes, COUNT_OF(builtin_scopes), SCOPE_SYSTEM);
}

static Value described(const Value *use) {
  const Slot *slots = use->model->slots;
  return (Value){.type = use->type,
                 .place = use->place,
                 .number = size_accessed(use),
                 .order = order_of(use),
                 .scope = scope_of(use),
                 .update = slots[KEY_UPDATE].number,
                 .access = use->access | slots[KEY_ACCESS].number};
}

static Value *expand_atomic(Expander *expander, const Value *use) {
  Value like = described(use);
  bool gives_success = use->model->effect == EFFECT_COMPARE_EXCHANGE;
  Value *operands[] = {slot_or_undefined(expander, use, KEY_ADDRESS),
                       slot_or_undefined(expander, use, KEY_VALUE),
                       slot_or_undefined(expander, use, KEY_EXPECTED)};
  if (gives_success) {
    like.update = UPDATE_CAS;
    like.type = operands[1]->type;
  }
  bool is_local = is_private(operands[0]);
  Value *old = add_instruction(expander, &like, is_local ? OP_OPAQUE : OP_ATOMIC,
                               like.update == UPDATE_CAS ? 3 : 2, operands);
  if (is_local)
    clobber_operands(expander, old);
  if (!gives_success)
    return old;
  store_to_slot(expander, use, KEY_EXPECTED, old);
  return equal(expander->graph, old, operands[2]);
}

static Value *expand_collective(Expander *expander, const Value *use) {
  Value *operands[] = {
      slot_or_undefined(expander, use, KEY_MASK), slot_or_undefined(expander, use, KEY_VALUE),
      slot_or_undefined(expander, use, KEY_LANE), slot_or_undefined(expander, use, KEY_WIDTH)};
  Value like = {
      .type = use->type, .place = use->place, .number = use->model->slots[KEY_KIND].number};
  return add_instruction(expander, &like, OP_COLLECTIVE, COUNT_OF(operands), operands);
}

static Value *expand_synchronization(Expander *expander, const Value *use, Op op) {
  Value like = described(use);
  if (op == OP_FENCE && like.order == ORDER_RELAXED)
    like.scope = SCOPE_THREAD;
  const Slot *slots = use->model->slots;
  like.number = slots[KEY_PART].number;
  if (op == OP_BARRIER && (like.number || slots[KEY_WIDTH].kind || slots[KEY_NUMBER].kind))
    return add_counted_barrier(expander, like, slot_value(expander, use, KEY_NUMBER),
                               slot_value(expander, use, KEY_WIDTH));
  Value *operand = slot_value(expander, use, like.scope == SCOPE_WARP ? KEY_MASK : KEY_VALUE);
  return add_instruction(expander, &like, op, operand != NULL, &operand);
}

static Value *expand_allocation(Expander *expander, const Value *use) {
  Value *registered = slot_value(expander, use, KEY_ADDRESS);
  Value like = {.type = POINTER_TYPE, .place = use->place};
  return add_instruction(expander, &like, OP_ALLOCATION, registered != NULL, &registered);
}

static Value *expand_opaque(Expander *expander, const Value *use, Op op, const char *name) {
  Value like = {.type = use->type, .place = use->place, .name = name};
  Value *instruction = add_instruction(expander, &like, op, use->operand_count, use->operands);
  clobber_operands(expander, instruction);
  return instruction;
}

static Value *expand_asynchronous(Expander *expander, const Value *use) {
  if (!use->model->slots[KEY_WORK].kind)
    return expand_opaque(expander, use, OP_OPAQUE, use->name ? use->name : "call");
  Value *work = expand_async_primitive(expander, use);
  return work ? work : expand_opaque(expander, use, OP_UNKNOWN, use->name);
}

static Value *expand_arithmetic(Expander *expander, const Value *use, Op op) {
  Value *first = slot_or_undefined(expander, use, KEY_VALUE);
  if (op <= OP_LEADING_ZEROS)
    return unary(expander->graph, op, use->type, first);
  return binary(expander->graph, op, use->type, first,
                slot_or_undefined(expander, use, KEY_EXPECTED));
}

static Value *expand_effect(Expander *expander, const Value *use) {
  Value like = described(use);
  // clang-format off
  switch (use->model->effect) {
  case EFFECT_LOAD: return expand_load(expander, &like, slot_or_undefined(expander, use, KEY_ADDRESS));
  case EFFECT_ATOMIC: case EFFECT_COMPARE_EXCHANGE: return expand_atomic(expander, use);
  case EFFECT_FENCE: return expand_synchronization(expander, use, OP_FENCE);
  case EFFECT_BARRIER: return expand_synchronization(expander, use, OP_BARRIER);
  case EFFECT_COLLECTIVE: return expand_collective(expander, use);
  case EFFECT_UNKNOWN: return expand_opaque(expander, use, OP_UNKNOWN, use->name);
  case EFFECT_ASYNCHRONOUS: return expand_asynchronous(expander, use);
  case EFFECT_MAP_TO_BLOCK: case EFFECT_CLUSTER_RANK: return expand_cluster_primitive(expander, use);
  case EFFECT_DEVICE_QUERY: return expand_opaque(expander, use, OP_CALL, DEVICE_QUERY);
  case EFFECT_LAUNCH: return expand_launch(expander, use);
  case EFFECT_ALLOCATE: return expand_allocation(expander, use);
  case EFFECT_POPCOUNT: return expand_arithmetic(expander, use, OP_POPCOUNT);
  case EFFECT_FIRST_SET: return expand_arithmetic(expander, use, OP_FIRST_SET);
  case EFFECT_LEADING_ZEROS: return expand_arithmetic(expander, use, OP_LEADING_ZEROS);
  case EFFECT_MIN: return expand_arithmetic(expander, use, OP_MIN);
  case EFFECT_MAX: return expand_arithmetic(expander, use, OP_MAX);
  case EFFECT_MULTIPLY: return expand_arithmetic(expander, use, OP_MUL);
  case EFFECT_COPY: return slot_or_undefined(expander, use, KEY_VALUE);
  case EFFECT_LANE: return special(expander->graph, SPECIAL_LANE);
  case EFFECT_CLOCK: return add_instruction(expander, &like, OP_CLOCK, 0, NULL);
  case EFFECT_NOTHING: case EFFECT_TRAP: return undefined(expander->graph);
  case EFFECT_NODE_ATTRIBUTE: expand_node_attribute(expander, use); return undefined(expander->graph);
  case EFFECT_STORE: break;
  default: return expand_group_primitive(expander, use);
  }
  // clang-format on
  Value *value = slot_or_undefined(expander, use, KEY_VALUE);
  expand_store(expander, &like, slot_or_undefined(expander, use, KEY_ADDRESS), value);
  return value;
}

Value *expand_primitive(Expander *expander, const Value *use) {
  const Slot *slots = use->model->slots;
  Value *result =
      slots[KEY_GROUP].kind ? expand_group_primitive(expander, use) : expand_effect(expander, use);
  if (!slots[KEY_RESULT].kind)
    return use->type.kind == TYPE_BOOL && result->op == OP_ATOMIC &&
                   slots[KEY_EXPECTED].kind == SLOT_NUMBER
               ? equal(expander->graph, result, result->operands[2])
               : result;
  store_to_slot(expander, use, KEY_RESULT, result);
  // What is left to return is a status.
  return add_instruction(expander, &(Value){.type = use->type, .place = use->place}, OP_OPAQUE, 0,
                         NULL);
}
