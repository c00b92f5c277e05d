#include "analyzer/expand/expander.h"

static Value *with_known_field(Graph *graph, Value *whole, Strings path, Value *number) {
  if (!path.count)
    return number;
  Value *key = name_value(graph, path.items[0]);
  Strings rest = {path.items + 1, path.count - 1, 0};
  return with_member(graph, whole, key,
                     with_known_field(graph, member_of(graph, whole, key), rest, number));
}

static Value **root_arguments(Graph *graph, const Function *root, const LaunchShape *shape) {
  Value **arguments = NEW_ARRAY(graph->arena, Value *, root->parameters.count);
  EACH (value, root->body->values)
    if ((*value)->op == OP_PARAMETER)
      arguments[(*value)->number] = pure_value(graph, *value);
  if (!shape)
    return arguments;
  EACH (known, shape->arguments) {
    if (known->is_alias && known->parameter < root->parameters.count &&
        arguments[known->parameter]->type.kind == TYPE_POINTER)
      arguments[known->parameter] = arguments[known->number];
    if (known->is_alias || known->parameter >= root->parameters.count ||
        arguments[known->parameter]->type.kind == TYPE_POINTER)
      continue;
    Value **argument = &arguments[known->parameter];
    Value *number =
        constant(graph, known->path.count ? INDEX_TYPE : (*argument)->type, known->number);
    *argument = with_known_field(graph, *argument, known->path, number);
  }
  return arguments;
}

static void mark_live(bool *is_live, const Value *value) {
  if (is_live[value->id])
    return;
  is_live[value->id] = true;
  EACH_OPERAND (operand, value)
    mark_live(is_live, *operand);
}

static void drop_unused_phis(Graph *graph) {
  bool *is_live = NEW_ARRAY(graph->arena, bool, graph->values.count);
  EACH (block, graph->blocks) {
    EACH (instruction, (*block)->instructions)
      mark_live(is_live, *instruction);
    if ((*block)->end == END_BRANCH)
      mark_live(is_live, (*block)->condition);
  }
  EACH (block, graph->blocks) {
    size_t kept = 0;
    EACH (phi, (*block)->phis)
      if (is_live[(*phi)->id])
        (*block)->phis.items[kept++] = *phi;
    (*block)->phis.count = kept;
  }
}

Expansion expand(Arena *arena, Function *root, Side side, const LaunchShape *shape) {
  Graph *graph = NEW(arena, Graph);
  graph->arena = arena;
  Expander expander = {.result.graph = graph,
                       .graph = graph,
                       .side = side,
                       .is_in_kernel = root->is_kernel,
                       .shape = shape,
                       .block = new_block(graph)};
  summary_of(root, side);
  if (root->body->is_irreducible)
    expander.result.loss = "it jumps into the middle of a loop";
  else
    inline_call(&expander, NULL, NULL, root, (unsigned)root->parameters.count,
                root_arguments(graph, root, shape));
  if (expander.block)
    expander.block->end = END_RETURN;
  analyze_graph(graph);
  drop_unused_phis(graph);
  find_control_dependences(graph);
  return expander.result;
}
