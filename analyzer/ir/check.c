// What holds in every expanded graph. A breach is a fault of the lowering or the expansion.
#include "analyzer/ir/ir.h"

static bool has_operands_for_its_op(const Value *value) {
  unsigned count = value->operand_count;
  if (is_arithmetic(value))
    return count == (value->op <= OP_LEADING_ZEROS || value->op == OP_NOT ? 1 : 2);
  // clang-format off
  switch (value->op) {
  case OP_LOAD: case OP_GROUP: return count == 1;
  case OP_FIELD: case OP_ELEMENT: case OP_OFFSET: case OP_MEMBER: case OP_PART: case OP_BLEND:
  case OP_STORE: return count == 2;
  case OP_SELECT: case OP_WITH: return count == 3;
  case OP_ATOMIC: return count == (value->update == UPDATE_CAS ? 3 : 2);
  case OP_COLLECTIVE: return count == 4;
  case OP_BARRIER: return value->name ? count == BARRIER_OPERANDS : count <= 1;
  case OP_AGGREGATE: return count % 2;
  case OP_PHI: return count == value->block->previous.count;
  case OP_LAUNCH: return count >= LAUNCH_ARGUMENTS;
  default: return true;
  }
  // clang-format on
}

// Null is a pointer, and zero is any struct that was cleared.
static bool is_plain_number(const Value *value) {
  return value->op == OP_REAL || value->op == OP_SPECIAL ||
         (is_constant(value) && value->number && value->type.kind != TYPE_POINTER);
}

static const char *fault_of(const Graph *graph, const Value *value) {
  const Block *block = value->block;
  if (!has_operands_for_its_op(value))
    return "it has the wrong number of operands";
  if (value->op == OP_BASE || value->op == OP_PRIMITIVE)
    return "it outlived the expansion";
  if (!is_pure(value) &&
      (!block || block->id >= graph->blocks.count || graph->blocks.items[block->id] != block))
    return "it is used, but stands in no block";
  if ((value->op == OP_MEMBER || value->op == OP_FIELD) && is_plain_number(value->operands[0]))
    return "it takes a member of a number";
  if (value->op == OP_FIELD && value->operands[1]->op != OP_NAME)
    return "its field has no name";
  if (!is_access(value))
    return NULL;
  const Value *root = address_root(value->operands[0]);
  if (root->op == OP_LOCAL)
    return "it accesses a variable that should have become a value";
  if (root->op == OP_AGGREGATE || root->op == OP_GROUP || root->type.kind == TYPE_FLOAT ||
      root->type.kind == TYPE_BOOL)
    return "its address is no pointer";
  return NULL;
}

static const char *find_fault(const Graph *graph, const Value *value, bool *is_checked) {
  if (is_checked[value->id])
    return NULL;
  is_checked[value->id] = true;
  const char *fault = fault_of(graph, value);
  EACH_OPERAND (operand, value)
    if (!fault && (*operand)->op != OP_PHI)
      fault = find_fault(graph, *operand, is_checked);
  return fault;
}

static bool is_linked(const Block *from, const Block *to) {
  EACH (previous, to->previous)
    if (*previous == from)
      return true;
  return false;
}

static const char *describe(const Graph *graph, Place place, const char *fault) {
  return place.span
             ? arena_printf(graph->arena, "%s:%u: %s", place.span->file, place.span->line, fault)
             : fault;
}

static const char *check_block(const Graph *graph, const Block *block, bool *is_checked) {
  const char *fault = NULL;
  EACH (phi, block->phis) {
    fault = find_fault(graph, *phi, is_checked);
    if (fault)
      return describe(graph, block->loop_place, fault);
  }
  EACH (instruction, block->instructions) {
    fault = find_fault(graph, *instruction, is_checked);
    if (fault)
      return describe(graph, (*instruction)->place, fault);
  }
  for (unsigned slot = 0; slot < successor_count(block); slot++)
    if (!is_linked(block, block->next[slot]))
      fault = "an edge is known at one end only";
  if (!fault && block->end == END_BRANCH)
    fault = block->condition->type.kind == TYPE_BOOL
                ? find_fault(graph, block->condition, is_checked)
                : "a branch tests something that is no truth value";
  return fault ? describe(graph, block->end_place, fault) : NULL;
}

const char *check_graph(const Graph *graph) {
  bool *is_checked = NEW_ARRAY(graph->arena, bool, graph->values.count);
  const char *fault = NULL;
  for (size_t i = 0; i < graph->blocks.count && !fault; i++)
    fault = check_block(graph, graph->blocks.items[i], is_checked);
  return fault;
}
