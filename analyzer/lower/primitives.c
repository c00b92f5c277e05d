// Calls that have a model. What static types say is settled here; the rest waits for expansion,
// which knows the operands' values.
#include "analyzer/lower/lowering.h"

#include <stdlib.h>
#include <string.h>

const Model *model_named(Parse *parse, const char *name) {
  static const Model none;
  void **slot = map_slot(parse->arena, &parse->models, name, strlen(name));
  if (!*slot) {
    const Model *model = find_model(parse->arena, name);
    *slot = (void *)(model && !is_for_host(model) ? model : &none);
  }
  return *slot == &none ? NULL : *slot;
}

static const char *last_component(const char *name) {
  const char *symbol = strstr(name, "::operator");
  const char *colon = strrchr(name, ':');
  return symbol ? symbol + 2 : colon ? colon + 1 : name;
}

// The object's own class counts before the base that declares the method. A NULL name stands for
// the constructor.
const Model *model_of(Parse *parse, const Call *call, const char *name) {
  const char *owner = call->object.value ? class_name(parse, call->object_type) : NULL;
  const Model *model = NULL;
  if (owner)
    model = model_named(
        parse, arena_printf(parse->arena, "%s::%s", owner, last_component(name ? name : owner)));
  return model || !name || !is_function(call->callee) ? model : model_named(parse, name);
}

static const char *type_spelling(Parse *parse, CXType type) {
  return take_string(parse, clang_getTypeSpelling(type));
}

static Scope scope_of_type(Parse *parse, CXType type) {
  static const char *const names[] = {[SCOPE_THREAD] = "thread_scope_thread",
                                      [SCOPE_BLOCK] = "thread_scope_block",
                                      [SCOPE_DEVICE] = "thread_scope_device"};
  const char *spelling = type_spelling(parse, type);
  for (Scope scope = 0; scope < COUNT_OF(names); scope++)
    if (names[scope] && strstr(spelling, names[scope]))
      return scope;
  return SCOPE_SYSTEM;
}

// NULL unless the type alone tells which group it is.
static Value *group_of_type(Lowering *lowering, CXType type) {
  Parse *parse = lowering->parse;
  const char *name = class_name(parse, type);
  const Model *model =
      name ? model_named(parse, arena_printf(parse->arena, "class %s", name)) : NULL;
  if (!model)
    return NULL;
  GroupKind kind = model->slots[KEY_KIND].number;
  const char *arguments = strchr(type_spelling(parse, type), '<');
  long size = kind == GROUP_TILE && arguments ? strtol(arguments + 1, NULL, 10) : 0;
  return group_value(lowering->graph, kind,
                     size ? constant(lowering->graph, UNSIGNED_TYPE, size) : NULL);
}

static bool is_group_operand(const Model *model, unsigned position) {
  Slot slot = model->slots[KEY_GROUP];
  return slot.kind == SLOT_VALUE && slot.number == position;
}

static Value *lower_receiver(Lowering *lowering, const Call *call, const Model *model) {
  Value *group = is_group_operand(model, 0) ? group_of_type(lowering, call->object_type) : NULL;
  if (group || takes_address_of(model, 0))
    return group ? group : call->object.value;
  return emit(lowering, call->cursor, OP_LOAD, POINTER_TYPE, 1, &call->object.value);
}

static Value *lower_argument(Lowering *lowering, CXCursor argument, const Model *model,
                             unsigned position) {
  if (takes_address_of(model, position))
    return lower_address(lowering, argument);
  Value *group = is_group_operand(model, position)
                     ? group_of_type(lowering, type_of(stripped(lowering->parse, argument)))
                     : NULL;
  return group ? group : lower_value(lowering, argument);
}

// A blocking call is a loop: an acquire until it succeeds, a wait until the value differs.
static void repeat_until_done(Lowering *lowering, Value *attempt, Block *header) {
  Graph *graph = lowering->graph;
  Slot expected = attempt->model->slots[KEY_EXPECTED];
  bool is_operand = expected.kind == SLOT_VALUE && expected.number < attempt->operand_count;
  Value *is_expected = equal(graph, attempt,
                             is_operand ? attempt->operands[expected.number]
                                        : constant(graph, INT_TYPE, expected.number));
  Block *done = new_block(graph);
  attempt->access = ACCESS_LIBRARY_WAIT;
  header->loop_place.span = attempt->place.span;
  if (attempt->model->effect == EFFECT_LOAD)
    branch(lowering, attempt->place.span, is_expected, header, done);
  else
    branch(lowering, attempt->place.span, is_expected, done, header);
  lowering->block = done;
}

// Of what the model's address leads to; 0 if that is not known.
static int64_t size_accessed(const Call *call, const Model *model) {
  Slot address = model->slots[KEY_ADDRESS];
  bool has_object = call->object.value;
  if (address.kind < SLOT_VALUE || address.number >= call->arguments.count + has_object)
    return 0;
  if (has_object && !address.number)
    return size_of(
        clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(call->object_type, 0)));
  CXType type = type_of(call->arguments.items[address.number - has_object]);
  return size_of(address.kind == SLOT_VALUE ? element_type(type) : type);
}

Operand lower_primitive(Lowering *lowering, const Call *call, const Model *model) {
  Graph *graph = lowering->graph;
  Values operands = {0};
  if (call->object.value) {
    Value *receiver = lower_receiver(lowering, call, model);
    PUSH(graph->arena, operands, receiver);
  }
  EACH (argument, call->arguments) {
    Value *value = lower_argument(lowering, *argument, model, (unsigned)operands.count);
    PUSH(graph->arena, operands, value);
  }
  if (model->slots[KEY_NUMBER].kind == SLOT_TYPE)
    PUSH(graph->arena, operands,
         constant(graph, INT_TYPE, clang_Cursor_getTemplateArgumentValue(call->callee, 0)));
  CXType type = type_of(call->cursor);
  Value *group = model->effect == EFFECT_GROUP ? group_of_type(lowering, type) : NULL;
  if (group || model->effect == EFFECT_TRAP) {
    if (!group)
      end_path(lowering, END_TRAP);
    return as_value(group ? group : undefined(graph));
  }
  bool blocks = model->slots[KEY_BLOCKS].kind != SLOT_ABSENT;
  if (blocks)
    jump_and_enter(lowering, new_block(graph));
  Value *result = emit(lowering, call->cursor, OP_PRIMITIVE, blocks ? INT_TYPE : ir_type(type),
                       (unsigned)operands.count, operands.items);
  result->model = model;
  result->number = size_accessed(call, model);
  result->name =
      is_function(call->callee) ? function_of(lowering->parse, call->callee)->name : NULL;
  if (model->slots[KEY_SCOPE].kind == SLOT_TYPE)
    result->scope =
        scope_of_type(lowering->parse, call->object.value      ? call->object_type
                                       : call->arguments.count ? type_of(LAST(call->arguments))
                                                               : type);
  if (blocks)
    repeat_until_done(lowering, result, lowering->block);
  bool gives_place = model->effect == EFFECT_COPY && model->slots[KEY_VALUE].kind == SLOT_ADDRESS &&
                     is_function(call->callee) &&
                     is_reference(clang_getCanonicalType(clang_getCursorResultType(call->callee)));
  return gives_place ? as_place(result, call->cursor) : as_value(result);
}
