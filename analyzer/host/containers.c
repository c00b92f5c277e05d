// The standard containers and owners, in which programs keep their streams, events and buffers. A
// container is an aggregate of its elements and its length.
#include "analyzer/host/rehearsal.h"

enum { MOST_ELEMENTS = 64 };

static Value *number(HostRun *run, int64_t value) {
  return constant(run->graph, INDEX_TYPE, value);
}

static Value *element(HostRun *run, Value *container, Value *index) {
  return indexed(run->graph, OP_ELEMENT, container, index, 0);
}

// A member that its owner's constructor does not mention starts empty.
static Value *length_of(HostRun *run, Value *container) {
  Value *address = field_address(run->graph, container, RANGE_LENGTH);
  return read_at(run, address)->op == OP_UNDEFINED ? number(run, 0)
                                                   : load_at(run, address, INDEX_TYPE);
}

static void set_length(HostRun *run, Value *container, Value *length) {
  write_at(run, field_address(run->graph, container, RANGE_LENGTH), length);
}

static Value *length_plus(HostRun *run, Value *container, int64_t more) {
  return binary(run->graph, OP_ADD, INDEX_TYPE, length_of(run, container), number(run, more));
}

static void append_element(HostRun *run, Value *container, Value *value) {
  write_at(run, element(run, container, length_of(run, container)), value);
  set_length(run, container, length_plus(run, container, 1));
}

// libstdc++'s iterators wrap a pointer, and their short methods are followed.
static Value *position(HostRun *run, const ModelUse *use, Value *index) {
  Value *pointer = element(run, use->operands[0], index);
  return use->source->type.kind == TYPE_POINTER
             ? pointer
             : with_member(run->graph, undefined(run->graph), name_value(run->graph, "_M_current"),
                           pointer);
}

Value *pointer_of_iterator(HostRun *run, Value *iterator) {
  Value *key = name_value(run->graph, "_M_current");
  return lists_member(iterator, key) ? member_of(run->graph, iterator, key) : iterator;
}

static bool append_range(HostRun *run, const ModelUse *use) {
  if (use->count != 4)
    return false;
  Value *first = pointer_of_iterator(run, use->operands[2]),
        *last = pointer_of_iterator(run, use->operands[3]);
  if (first->op != OP_ELEMENT || last->op != OP_ELEMENT || !is_number(first->operands[1], 0) ||
      !is_constant(last->operands[1]) || last->operands[1]->number > MOST_ELEMENTS)
    return false;
  for (int64_t i = 0; i < last->operands[1]->number; i++)
    append_element(run, use->operands[0],
                   read_at(run, element(run, first->operands[0], number(run, i))));
  return true;
}

static void remove_first(HostRun *run, Value *container) {
  Value *length = length_plus(run, container, -1);
  if (!is_constant(length) || length->number > MOST_ELEMENTS)
    forget_pointee(run, container);
  for (int64_t i = 0; is_constant(length) && length->number <= MOST_ELEMENTS && i < length->number;
       i++)
    write_at(run, element(run, container, number(run, i)),
             read_at(run, element(run, container, number(run, i + 1))));
  set_length(run, container, length);
}

static Value *change_container(HostRun *run, const ModelUse *use, ContainerMember member) {
  Value *container = use->operands[0], *argument = use->count > 1 ? use->operands[1] : NULL;
  bool is_given_length = argument && argument->type.kind != TYPE_POINTER &&
                         use->callee->parameters.items[1].kind == PARAMETER_SCALAR;
  if (member == MEMBER_PUSH && argument && use->count == 2) {
    append_element(run, container, read_at(run, argument));
  } else if (member == MEMBER_POP_BACK) {
    set_length(run, container, length_plus(run, container, -1));
  } else if (member == MEMBER_POP_FRONT) {
    remove_first(run, container);
  } else if (member == MEMBER_RESIZE && is_given_length) {
    set_length(run, container, argument);
  } else if (member != MEMBER_RESERVE && !(member == MEMBER_INSERT && append_range(run, use))) {
    forget_pointee(run, container);
    if (member == MEMBER_CLEAR || (member == MEMBER_CONSTRUCT && (!argument || is_given_length)))
      set_length(run, container, argument ? argument : number(run, 0));
  }
  return unknown_value(run, use->source->type);
}

Value *use_container(HostRun *run, const ModelUse *use) {
  Graph *graph = run->graph;
  ContainerMember member = use->model->slots[KEY_MEMBER].number;
  if (!use->count)
    return unknown_value(run, use->source->type);
  Value *container = use->operands[0], *argument = use->operands[use->count - 1];
  switch (member) {
  case MEMBER_AT:
    return element(run, container,
                   argument->type.kind == TYPE_POINTER ? read_at(run, argument) : argument);
  case MEMBER_FIRST:
    return position(run, use, number(run, 0));
  case MEMBER_LAST:
    return position(run, use, length_plus(run, container, -1));
  case MEMBER_END:
    return position(run, use, length_of(run, container));
  case MEMBER_SIZE:
    return length_of(run, container);
  case MEMBER_EMPTY:
    // A pool that is filled elsewhere is taken to be empty, so that what enters it can be followed.
    if (!is_constant(length_of(run, container)))
      set_length(run, container, number(run, 0));
    return equal(graph, length_of(run, container), number(run, 0));
  case MEMBER_POINTEE:
    return load_at(run, field_address(graph, container, "pointer"), POINTER_TYPE);
  case MEMBER_OWN:
    write_at(run, field_address(graph, container, "pointer"),
             use->count > 1 && use->operands[1]->op == OP_ALLOCATION
                 ? use->operands[1]
                 : unknown_value(run, POINTER_TYPE));
    return container;
  default:
    return change_container(run, use, member);
  }
}
