// Values, and what memory holds. As in an expansion, an object is an aggregate of its members.
#include "analyzer/host/rehearsal.h"

#include <inttypes.h>
#include <string.h>

#define CONTENTS "contents"

Object *object_of(HostRun *run, const Value *value) {
  void **slot = map_slot(run->arena, &run->objects, &value->id, sizeof value->id);
  return *slot = *slot ? *slot : NEW(run->arena, Object);
}

Value *unknown_value(HostRun *run, Type type) {
  return new_value(run->graph, OP_OPAQUE, type, 0, NULL);
}

Value *made_value(HostRun *run, Made kind, const char *name) {
  Value *value = new_value(run->graph, OP_ALLOCATION, POINTER_TYPE, 0, NULL);
  value->number = kind;
  value->name = name;
  return value;
}

bool was_made(const Value *value, Made kind) {
  return value->op == OP_ALLOCATION && value->number == kind;
}

static bool is_contents(const Value *value) {
  return value->op == OP_MIX && !strcmp(value->name, CONTENTS);
}

bool is_from_outside(const Value *value) {
  while (is_contents(value) || value->op == OP_CAST || value->op == OP_FIELD ||
         (value->op == OP_MEMBER &&
          (value->operands[1]->op == OP_NAME || is_constant(value->operands[1]))))
    value = value->operands[0];
  return value->op == OP_PARAMETER || value->op == OP_GLOBAL;
}

static const char *name_of_object(HostRun *run, const Value *address) {
  return address->op == OP_LOCAL || address->op == OP_GLOBAL || is_address_step(address)
             ? written_name(run, address)
             : arena_printf(run->arena, "*%s", written_name(run, address));
}

// For an address, the name of the object; for a pointer, its own.
const char *written_name(HostRun *run, const Value *value) {
  if (value->op == OP_GLOBAL)
    return value->variable->name;
  if (is_contents(value) || value->op == OP_CAST)
    return written_name(run, value->operands[0]);
  if (!is_address_step(value) && value->op != OP_MEMBER)
    return value->name && *value->name && value->op != OP_MIX ? value->name : "";
  const Value *outer = value->operands[0], *key = value->operands[1];
  const char *owner = written_name(run, outer);
  if (value->op == OP_MEMBER && is_number(key, 0) && is_contents(outer) &&
      outer->operands[0]->op != OP_GLOBAL)
    return owner;
  if (key->op != OP_NAME)
    return is_constant(key) ? arena_printf(run->arena, "%s[%" PRId64 "]", owner, key->number)
                            : arena_printf(run->arena, "%s[...]", owner);
  bool is_bare =
      !*owner || !strcmp(owner, "this") || !strcmp(owner, "temporary") || !strcmp(owner, "result");
  return arena_printf(run->arena, "%s%s%.*s", is_bare ? "" : owner, is_bare ? "" : ".",
                      (int)strcspn(key->name, "#"), key->name);
}

static bool is_distinct(const Value *value) {
  return value->op == OP_ALLOCATION || is_constant(value);
}

static Value *compared(HostRun *run, Op op, Value *left, Value *right) {
  Graph *graph = run->graph;
  if (left->op == OP_ELEMENT && right->op == OP_ELEMENT && left->operands[0] == right->operands[0])
    return binary(graph, op, BOOL_TYPE, left->operands[1], right->operands[1]);
  Value *roots[] = {address_root(without_casts(left)), address_root(without_casts(right))};
  if (op == OP_EQUAL && roots[0] != roots[1] && is_distinct(roots[0]) && is_distinct(roots[1]) &&
      !(is_constant(roots[0]) && is_constant(roots[1])))
    return constant(graph, BOOL_TYPE, 0);
  return binary(graph, op, BOOL_TYPE, left, right);
}

// A container's elements have no size until a pointer into them is advanced.
static Value *advanced(HostRun *run, Value *pointer, Value *index, int64_t size) {
  if (pointer->op == OP_ELEMENT && !pointer->number)
    pointer = indexed(run->graph, OP_ELEMENT, pointer->operands[0], pointer->operands[1], size);
  return indexed(run->graph, OP_OFFSET, pointer, index, size);
}

static Value *combined(HostRun *run, const Value *pattern) {
  Value *left = pattern->operands[0], *right = pattern->operands[1];
  switch (pattern->op) {
  case OP_MEMBER:
    return member_of(run->graph, left, right);
  case OP_OFFSET:
    return advanced(run, left, right, pattern->number);
  case OP_ELEMENT:
    return indexed(run->graph, OP_ELEMENT, left, right, pattern->number);
  case OP_EQUAL:
  case OP_LESS:
    return compared(run, pattern->op, left, right);
  default:
    // libstdc++ keeps an array's elements in this member.
    return pattern->op == OP_FIELD && !strcmp(right->name, "_M_elems")
               ? left
               : pure_value(run->graph, pattern);
  }
}

Value *value_in(HostRun *run, const HostFrame *call, const Value *value) {
  Graph *graph = run->graph;
  if (!is_pure(value))
    return call->results[value->id] ? call->results[value->id] : undefined(graph);
  if (value->op == OP_PARAMETER)
    return value->number < call->argument_count ? call->arguments[value->number] : undefined(graph);
  if (value->op == OP_SPECIAL && run->scout && run->scout->specials[value->number])
    return run->scout->specials[value->number];
  Value pattern = *value, *operands[value->operand_count + 1];
  pattern.operands = operands;
  pattern.number += value->op == OP_LOCAL ? call->first_local : 0;
  for (unsigned i = 0; i < value->operand_count; i++)
    operands[i] = value_in(run, call, value->operands[i]);
  if (value->operand_count == 1 && value->op == OP_BASE)
    return operands[0];
  if (value->operand_count == 1 && value->op == OP_MIX && !strcmp(value->name, RANGE_LENGTH))
    return load_at(run, field_address(graph, operands[0], RANGE_LENGTH), INDEX_TYPE);
  return value->operand_count == 2 ? combined(run, &pattern) : pure_value(graph, &pattern);
}

static Value *contents_of(HostRun *run, Value *root) {
  const Object *object = object_of(run, root);
  return object->contents       ? object->contents
         : root->op == OP_LOCAL ? undefined(run->graph)
                                : mix(run->graph, CONTENTS, OTHER_TYPE, 1, &root);
}

static bool is_variable(const Value *address) {
  return address->op == OP_LOCAL || address->op == OP_GLOBAL;
}

// Any other pointer leads to an array of its own, whose first element it points at.
Value *read_at(HostRun *run, Value *address) {
  Graph *graph = run->graph;
  if (is_variable(address))
    return contents_of(run, address);
  if (!is_address_step(address))
    return member_of(graph, contents_of(run, address), constant(graph, INDEX_TYPE, 0));
  Value *outer = address->operands[0];
  if (address->op == OP_OFFSET && (is_variable(outer) || is_address_step(outer)))
    return unknown_value(run, OTHER_TYPE);
  return member_of(graph, address->op == OP_OFFSET ? contents_of(run, outer) : read_at(run, outer),
                   address->operands[1]);
}

void write_at(HostRun *run, Value *address, Value *value) {
  Graph *graph = run->graph;
  Value *outer = is_address_step(address) ? address->operands[0] : address,
        *key = is_address_step(address) ? address->operands[1] : constant(graph, INDEX_TYPE, 0);
  if (is_variable(address))
    object_of(run, address)->contents = value;
  else if (address->op == OP_FIELD || address->op == OP_ELEMENT)
    write_at(run, outer, with_member(graph, read_at(run, outer), key, value));
  else if (is_variable(outer) || is_address_step(outer))
    write_at(run, outer, unknown_value(run, OTHER_TYPE));
  else
    object_of(run, outer)->contents = with_member(graph, contents_of(run, outer), key, value);
}

Value *load_at(HostRun *run, Value *address, Type type) {
  Value *value = read_at(run, address);
  if (value->op == OP_UNDEFINED && type.kind != TYPE_OTHER) {
    value = unknown_value(run, type);
    write_at(run, address, value);
  }
  Made made = type.kind == TYPE_POINTER && is_from_outside(value)
                  ? made_at_home(run->rehearsal, address)
                  : MADE_UNKNOWN;
  if (made) {
    Object *object = object_of(run, value);
    if (!object->stands_for)
      object->stands_for = made_value(run, made, name_of_object(run, address));
    return object->stands_for;
  }
  return type.kind == TYPE_BOOL ? truth(run->graph, value) : value;
}

void forget_pointee(HostRun *run, Value *pointer) {
  bool is_in_array = pointer->op == OP_ELEMENT;
  Value *whole = is_in_array ? pointer->operands[0] : pointer;
  if (is_constant(pointer) || pointer->op == OP_NAME || pointer->op == OP_FUNCTION)
    return;
  if (!is_variable(whole) && !is_address_step(whole)) {
    object_of(run, whole)->contents = unknown_value(run, OTHER_TYPE);
    return;
  }
  // What is done to a container's elements leaves their number alone.
  Value *key = name_value(run->graph, RANGE_LENGTH), *old = read_at(run, whole),
        *fresh = unknown_value(run, OTHER_TYPE);
  write_at(run, whole,
           is_in_array && lists_member(old, key)
               ? with_member(run->graph, fresh, key, member_of(run->graph, old, key))
               : fresh);
}
