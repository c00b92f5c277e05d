// Every way to launch a kernel becomes one OP_LAUNCH, with the configuration read out of its
// structs.
#include "analyzer/expand/expander.h"

// A cudaLaunchAttributeID, which the driver's equals, and the member that holds its setting.
typedef struct {
  int id;
  const char *member;
} Attribute;
static const Attribute cooperative = {2, "cooperative"},
                       early_start = {6, "programmaticStreamSerializationAllowed"};
enum { MOST_ATTRIBUTES = 16, MOST_ARGUMENTS = 64 };

static Value *field(Expander *expander, Value *aggregate, const char *name) {
  return member_of(expander->graph, aggregate, name_value(expander->graph, name));
}

// Undefined unless the pointer is to the function's own variables.
static Value *peek(Expander *expander, Value *pointer) {
  if (address_root(pointer)->op != OP_LOCAL)
    return undefined(expander->graph);
  return expand_load(expander, &(Value){.type = OTHER_TYPE}, pointer);
}

static Value *peek_element(Expander *expander, Value *pointer, unsigned index) {
  if (index && pointer->op != OP_ELEMENT)
    return undefined(expander->graph);
  Graph *graph = expander->graph;
  return peek(expander, indexed(graph, OP_OFFSET, pointer, constant(graph, INDEX_TYPE, index),
                                pointer->number));
}

static Value *not_known(Expander *expander) {
  return mix(expander->graph, "unknown attribute", BOOL_TYPE, 0, NULL);
}

static Value *both(Graph *graph, Value *left, Value *right) {
  return binary(graph, OP_AND, BOOL_TYPE, left, right);
}

static Value *asks_for(Expander *expander, Attribute wanted, Value *config, bool is_driver) {
  Graph *graph = expander->graph;
  Value *attributes = field(expander, config, "attrs"),
        *count = field(expander, config, "numAttrs");
  Value *result = constant(graph, BOOL_TYPE, 0);
  if (is_number(attributes, 0) || is_number(count, 0))
    return result;
  if (address_root(attributes)->op != OP_LOCAL)
    return both(graph, truth(graph, count), not_known(expander));
  for (unsigned i = 0; i < MOST_ATTRIBUTES; i++) {
    Value *attribute = peek_element(expander, attributes, i),
          *id = field(expander, attribute, "id");
    if (id->op == OP_UNDEFINED)
      continue;
    Value *setting =
        field(expander, field(expander, attribute, is_driver ? "value" : "val"), wanted.member);
    Value *is_counted = binary(graph, OP_LESS, BOOL_TYPE, constant(graph, INDEX_TYPE, i), count);
    Value *is_wanted = equal(graph, id, constant(graph, INDEX_TYPE, wanted.id));
    result = binary(graph, OP_OR, BOOL_TYPE, result,
                    both(graph, is_counted, both(graph, is_wanted, truth(graph, setting))));
  }
  return result;
}

static void read_sizes(Expander *expander, const Value *use, Value *config, Key key,
                       Value **sizes) {
  Graph *graph = expander->graph;
  const char *name = key == KEY_GRID ? "gridDim" : "blockDim";
  bool is_driver = use->model->slots[KEY_KIND].number == LAUNCH_KIND_DRIVER;
  for (unsigned axis = 0; axis < AXES; axis++) {
    unsigned position = use->model->slots[key].number + axis;
    if (is_driver && config)
      sizes[axis] = field(expander, config, arena_printf(graph->arena, "%s%c", name, 'X' + axis));
    else if (is_driver)
      sizes[axis] = position < use->operand_count ? use->operands[position] : undefined(graph);
    else {
      Value *whole = config ? field(expander, config, name) : slot_value(expander, use, key);
      // In a template's pattern a number has not become a dim3 yet.
      bool is_scalar = whole && whole->type.kind == TYPE_INTEGER;
      sizes[axis] = !whole      ? undefined(graph)
                    : is_scalar ? (axis ? constant(graph, INT_TYPE, 1) : whole)
                                : field(expander, whole, axis_names[axis]);
    }
  }
}

static void read_arguments(Expander *expander, const Value *use, Value *config, Values *operands) {
  Arena *arena = expander->graph->arena;
  Slot rest = use->model->slots[KEY_REST];
  if (rest.kind) {
    for (unsigned i = rest.number; i < use->operand_count; i++)
      PUSH(arena, *operands, use->operands[i]);
    return;
  }
  Value *pointers = slot_value(expander, use, KEY_ARGUMENTS);
  if (!pointers && config)
    pointers = field(expander, config, "kernelParams");
  for (unsigned i = 0; pointers && i < MOST_ARGUMENTS; i++) {
    Value *pointer = peek_element(expander, pointers, i);
    if (pointer->op == OP_UNDEFINED || is_constant(pointer))
      break;
    Value *argument = peek(expander, pointer);
    PUSH(arena, *operands, argument);
  }
}

Value *expand_launch(Expander *expander, const Value *use) {
  Graph *graph = expander->graph;
  const Slot *slots = use->model->slots;
  Value *config = slot_value(expander, use, KEY_CONFIG),
        *kernel = slot_value(expander, use, KEY_KERNEL);
  // The description of a node is the last argument, whose position differs between toolkits.
  if (slots[KEY_KIND].number == LAUNCH_KIND_ANY_NODE && use->operand_count)
    config = field(expander, peek(expander, use->operands[use->operand_count - 1]), "kernel");
  Value *head[LAUNCH_ARGUMENTS] = {kernel   ? kernel
                                   : config ? field(expander, config, "func")
                                            : undefined(graph)};
  bool has_attributes = config && slots[KEY_KERNEL].kind;
  bool is_driver = slots[KEY_KIND].number == LAUNCH_KIND_DRIVER;
  head[LAUNCH_COOPERATIVE] = has_attributes ? asks_for(expander, cooperative, config, is_driver)
                                            : constant(graph, BOOL_TYPE, slots[KEY_VALUE].number);
  head[LAUNCH_STARTS_EARLY] = has_attributes ? asks_for(expander, early_start, config, is_driver)
                                             : constant(graph, BOOL_TYPE, 0);
  read_sizes(expander, use, config, KEY_GRID, head + LAUNCH_GRID);
  read_sizes(expander, use, config, KEY_BLOCK, head + LAUNCH_BLOCK);
  Values operands = {0};
  for (size_t i = 0; i < COUNT_OF(head); i++)
    PUSH(graph->arena, operands, head[i]);
  read_arguments(expander, use, config, &operands);
  Value like = {.type = use->type, .place = use->place};
  return add_instruction(expander, &like, OP_LAUNCH, (unsigned)operands.count, operands.items);
}

void expand_node_attribute(Expander *expander, const Value *use) {
  Graph *graph = expander->graph;
  Value *node = slot_value(expander, use, KEY_KERNEL),
        *id = slot_value(expander, use, KEY_EXPECTED);
  if (id && is_constant(id) && id->number != cooperative.id)
    return;
  Value *setting = slot_value(expander, use, KEY_VALUE);
  if (node && node->op == OP_LAUNCH && setting && id && is_constant(id)) {
    setting = truth(graph, field(expander, setting, cooperative.member));
    node->operands[LAUNCH_COOPERATIVE] = is_constant(setting) ? setting : not_known(expander);
    return;
  }
  // The node may be any that was added or captured so far.
  EACH_INSTR (instruction, graph)
    if ((*instruction)->op == OP_LAUNCH &&
        is_number((*instruction)->operands[LAUNCH_COOPERATIVE], 0))
      (*instruction)->operands[LAUNCH_COOPERATIVE] = not_known(expander);
}
