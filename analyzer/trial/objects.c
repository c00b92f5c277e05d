// Sorts the accesses by the memory that they may reach. Different parameters and variables are
// taken to be different memory, until a branch, an array or a stored pointer mixes them.
#include "analyzer/trial/run.h"

typedef struct {
  Arena *arena;
  MemoryObject **by_root; // By id.
  MemoryObject *dynamic;
  Map by_field;
} Sorting;

static MemoryObject *merged(MemoryObject *object) {
  while (object->merged_into) {
    if (object->merged_into->merged_into)
      object->merged_into = object->merged_into->merged_into;
    object = object->merged_into;
  }
  return object;
}

static void merge(MemoryObject *a, MemoryObject *b) {
  a = merged(a);
  b = merged(b);
  if (a != b)
    b->merged_into = a;
}

static MemoryObject *object_of(Sorting *sorting, Value *address);

// All pointers in one field of one table are taken to lead to one object.
static MemoryObject *pointees_at(Sorting *sorting, Value *address) {
  const Value *step = address;
  while (step->op == OP_ELEMENT || step->op == OP_OFFSET)
    step = step->operands[0];
  const void *key[] = {merged(object_of(sorting, address)),
                       step->op == OP_FIELD ? step->operands[1] : NULL};
  void **slot = map_slot(sorting->arena, &sorting->by_field, key, sizeof key);
  return *slot = *slot ? *slot : NEW(sorting->arena, MemoryObject);
}

static bool may_be_pointer(const Value *value) {
  return (value->type.kind == TYPE_POINTER || value->type.kind == TYPE_OTHER) &&
         !is_constant(value) && value->op != OP_UNDEFINED && value->op != OP_NAME;
}

// The operands that the pointer may be, or come out of.
static bool is_source(const Value *root, unsigned position) {
  // clang-format off
  switch (root->op) {
  case OP_PHI: return true;
  case OP_SELECT: return position;
  case OP_AGGREGATE: case OP_WITH: return position % 2 == 0;
  case OP_MEMBER: return !position && root->operands[1]->op != OP_NAME;
  case OP_COLLECTIVE: return position == 1;
  default: return false;
  }
  // clang-format on
}

static MemoryObject *object_of(Sorting *sorting, Value *address) {
  Value *root = address_root(address);
  root = root->twin ? address_root(root->twin) : root;
  if (is_dynamic_shared(root))
    return sorting->dynamic;
  MemoryObject **known = &sorting->by_root[root->id];
  if (*known)
    return *known;
  MemoryObject *object = *known = NEW(sorting->arena, MemoryObject);
  if (root->op == OP_LOAD)
    merge(pointees_at(sorting, root->operands[0]), object);
  for (unsigned i = 0; i < root->operand_count; i++)
    if (is_source(root, i) && may_be_pointer(root->operands[i]))
      merge(object_of(sorting, root->operands[i]), object);
  return object;
}

MemoryObject **find_objects(const Subject *subject) {
  const Graph *graph = subject->graph;
  Sorting sorting = {graph->arena, NEW_ARRAY(graph->arena, MemoryObject *, graph->values.count),
                     .dynamic = NEW(graph->arena, MemoryObject)};
  MemoryObject **objects = NEW_ARRAY(graph->arena, MemoryObject *, graph->values.count);
  EACH_INSTR (each, graph) {
    const Value *access = *each;
    if (!is_access(access))
      continue;
    objects[access->id] = object_of(&sorting, access->operands[0]);
    if (access->op == OP_STORE && access->type.kind == TYPE_POINTER &&
        may_be_pointer(access->operands[1]))
      merge(object_of(&sorting, access->operands[1]), pointees_at(&sorting, access->operands[0]));
  }
  EACH_INSTR (access, graph) {
    MemoryObject **object = &objects[(*access)->id];
    if (*object) {
      *object = merged(*object);
      PUSH(graph->arena, (*object)->accesses, *access);
    }
  }
  return objects;
}
