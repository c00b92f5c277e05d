// Loads and stores. Those of the thread's own variables become values; the rest stay instructions.
#include "analyzer/expand/expander.h"

Value *add_instruction(Expander *expander, const Value *like, Op op, unsigned count,
                       Value *const *operands) {
  Value *instruction = new_value(expander->graph, op, like->type, count, operands);
  instruction->place = like->place;
  instruction->name = like->name;
  instruction->number = like->number;
  instruction->order = like->order;
  instruction->scope = like->scope;
  instruction->update = like->update;
  instruction->access = like->access;
  instruction->async = like->async;
  instruction->queue = like->queue;
  instruction->read_only = like->read_only;
  return append(expander->graph, expander->block, instruction);
}

static Value *read_variable(Expander *expander, Value *address) {
  Graph *graph = expander->graph;
  if (address->op == OP_LOCAL) {
    Value *value = get_variable(&expander->variables, (size_t)address->number);
    return value ? value : undefined(graph);
  }
  Value *whole = read_variable(expander, address->operands[0]), *key = address->operands[1];
  bool is_punned = address->op == OP_FIELD && address->number && whole->op == OP_AGGREGATE &&
                   !lists_member(whole, key);
  if (address->op == OP_OFFSET || is_punned)
    return binary(graph, OP_PART, OTHER_TYPE, whole, key);
  return member_of(graph, whole, key);
}

static Value *blend(Graph *graph, Value *old, Value *new) {
  return binary(graph, OP_BLEND, old->type, old, new);
}

static void write_variable(Expander *expander, Value *address, Value *value) {
  Graph *graph = expander->graph;
  if (address->op == OP_LOCAL) {
    set_variable(expander, (size_t)address->number, value);
    return;
  }
  Value *outer = address->operands[0], *key = address->operands[1];
  Value *whole = read_variable(expander, outer);
  if (address->op == OP_FIELD && address->number && !lists_member(whole, key))
    whole = undefined(graph);
  write_variable(expander, outer,
                 address->op == OP_OFFSET ? blend(graph, whole, value)
                                          : with_member(graph, whole, key, value));
}

// A pointer into an array may reach all of it.
static Value *enclosing_object(Value *address) {
  while (address->op == OP_ELEMENT || address->op == OP_OFFSET)
    address = address->operands[0];
  return address;
}

typedef struct {
  Value *objects[8];
  unsigned count;
  bool may_be_memory;
} Pointees;

// What a pointer that differs from path to path may point into.
static void find_pointees(Value *address, unsigned depth, Pointees *pointees) {
  enum { DEEPEST = 4 };
  Value *root = address_root(address);
  if (root->op == OP_LOCAL && pointees->count < COUNT_OF(pointees->objects)) {
    pointees->objects[pointees->count++] = enclosing_object(address);
  } else if ((root->op == OP_PHI || root->op == OP_SELECT) && depth < DEEPEST) {
    for (unsigned i = root->op == OP_SELECT; i < root->operand_count; i++)
      if (address_root(root->operands[i]) != root)
        find_pointees(root->operands[i], depth + 1, pointees);
  } else if (!is_constant(root) && root->op != OP_UNDEFINED) {
    pointees->may_be_memory = true;
  }
}

static Pointees pointees_of(Value *address) {
  Pointees pointees = {0};
  find_pointees(address, 0, &pointees);
  pointees.may_be_memory |= !pointees.count;
  return pointees;
}

bool is_private(Value *address) {
  return !pointees_of(address).may_be_memory;
}

static bool spans_elements(const Value *like, const Value *address) {
  return address->op == OP_ELEMENT && like->number && address->number &&
         like->number != address->number;
}

static Value *with_root(Graph *graph, const Value *address, Value *root) {
  if (!is_address_step(address))
    return root;
  Value pattern = *address;
  pattern.operands =
      (Value *[]){with_root(graph, address->operands[0], root), address->operands[1]};
  return pure_value(graph, &pattern);
}

// As `c ? a : b` and std::min give a reference to one of two variables.
static bool picks_a_variable(Value *address) {
  const Value *root = address_root(address);
  return root->op == OP_PHI && !root->block->loop_place.span && root->operand_count == 2 &&
         root->operands[0]->op != OP_UNDEFINED && root->operands[1]->op != OP_UNDEFINED &&
         is_private(address);
}

static Value *load_picked(Expander *expander, const Value *like, Value *address) {
  Graph *graph = expander->graph;
  Value *choice = address_root(address), *values[2];
  for (unsigned i = 0; i < 2; i++)
    values[i] = expand_load(expander, like, with_root(graph, address, choice->operands[i]));
  return selection(graph, equal(graph, choice, choice->operands[0]), values[0], values[1]);
}

Value *expand_load(Expander *expander, const Value *like, Value *address) {
  Graph *graph = expander->graph;
  Value *value = NULL;
  if (picks_a_variable(address))
    return load_picked(expander, like, address);
  if (address_root(address)->op == OP_LOCAL && !spans_elements(like, address)) {
    value = read_variable(expander, address);
  } else {
    Pointees pointees = pointees_of(address);
    if (pointees.may_be_memory)
      return add_instruction(expander, like, OP_LOAD, 1, &address);
    value = address;
    for (unsigned i = 0; i < pointees.count; i++)
      value =
          binary(graph, OP_PART, like->type, read_variable(expander, pointees.objects[i]), value);
  }
  return like->type.kind == TYPE_BOOL ? truth(graph, value) : value;
}

void expand_store(Expander *expander, const Value *like, Value *address, Value *value) {
  if (address_root(address)->op == OP_LOCAL) {
    bool is_cleared =
        is_number(value, 0) && spans_elements(like, address) && is_number(address->operands[1], 0);
    if (is_cleared || !spans_elements(like, address)) {
      write_variable(expander, is_cleared ? address->operands[0] : address, value);
      return;
    }
  }
  Pointees pointees = pointees_of(address);
  for (unsigned i = 0; i < pointees.count; i++)
    write_variable(expander, pointees.objects[i],
                   blend(expander->graph, read_variable(expander, pointees.objects[i]), value));
  if (pointees.may_be_memory)
    add_instruction(expander, like, OP_STORE, 2, (Value *[]){address, value});
}

// A closure holds the addresses of what it captured by reference, so the search goes into structs.
static void clobber(Expander *expander, Value *instruction, Value *operand, bool is_read_only) {
  for (unsigned at = 2; operand->op == OP_AGGREGATE && at < operand->operand_count; at += 2)
    if (operand->operands[at]->op != OP_AGGREGATE)
      clobber(expander, instruction, operand->operands[at], false);
  Pointees pointees = pointees_of(operand);
  for (unsigned i = 0; i < pointees.count; i++) {
    Value *object = pointees.objects[i], *old = read_variable(expander, object);
    if (!is_read_only)
      write_variable(
          expander, object,
          mix(expander->graph, "output", old->type, 2, (Value *[]){instruction, object}));
    if (old->op == OP_AGGREGATE && lists_member(old, name_value(expander->graph, CLOSURE_MARK)))
      clobber(expander, instruction, old, false);
  }
}

void clobber_operands(Expander *expander, Value *instruction) {
  for (unsigned i = 0; i < instruction->operand_count; i++)
    clobber(expander, instruction, instruction->operands[i],
            i < 64 && instruction->read_only >> i & 1);
}
