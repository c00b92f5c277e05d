// The values of variables along one path, shared between paths until one of them writes.
#include "analyzer/expand/expander.h"

#include <string.h>

Value *get_variable(const Variables *variables, size_t local) {
  size_t at = local / CHUNK_SIZE;
  const Chunk *chunk = at < variables->chunks.count ? variables->chunks.items[at] : NULL;
  return chunk ? chunk->values[local % CHUNK_SIZE] : NULL;
}

void set_variable(Expander *expander, size_t local, Value *value) {
  Variables *variables = &expander->variables;
  if (local / CHUNK_SIZE >= variables->chunks.count || get_variable(variables, local) == value)
    return;
  Chunk **chunk = &variables->chunks.items[local / CHUNK_SIZE];
  if (!*chunk || (*chunk)->owner != variables->stamp) {
    Chunk *copy = NEW(expander->graph->arena, Chunk);
    if (*chunk)
      *copy = **chunk;
    copy->owner = variables->stamp;
    *chunk = copy;
  }
  (*chunk)->values[local % CHUNK_SIZE] = value;
}

Variables fork_variables(Expander *expander) {
  Variables copy = expander->variables;
  copy.chunks.capacity = copy.chunks.count;
  copy.chunks.items = NEW_ARRAY(expander->graph->arena, Chunk *, copy.chunks.count);
  memcpy(copy.chunks.items, expander->variables.chunks.items, copy.chunks.count * sizeof(Chunk *));
  copy.stamp = ++expander->stamps;
  expander->variables.stamp = ++expander->stamps;
  return copy;
}

Value *new_phi(Expander *expander, const Value *like, size_t count) {
  Value *phi = new_value(expander->graph, OP_PHI, like->type, (unsigned)count, NULL);
  phi->block = expander->block;
  PUSH(expander->graph->arena, expander->block->phis, phi);
  return phi;
}

static Value *merge_values(Expander *expander, Value **values, size_t count);

// Structs merge member by member, so that a member which all paths agree on stays known.
static Value *merge_aggregates(Expander *expander, Value **values, size_t count) {
  Graph *graph = expander->graph;
  Value **parts = NEW_ARRAY(graph->arena, Value *, count);
  for (size_t i = 0; i < count; i++)
    parts[i] = aggregate_base(values[i]);
  Value *merged = merge_values(expander, parts, count);
  for (size_t i = 0; i < count; i++) {
    for (unsigned at = 1; values[i]->op == OP_AGGREGATE && at < values[i]->operand_count; at += 2) {
      Value *key = values[i]->operands[at];
      if (i && lists_member(merged, key))
        continue;
      for (size_t j = 0; j < count; j++)
        parts[j] = member_of(graph, values[j], key);
      merged = with_member(graph, merged, key, merge_values(expander, parts, count));
    }
  }
  return merged;
}

static Value *merge_values(Expander *expander, Value **values, size_t count) {
  Value *defined = values[0];
  bool differs = false, has_aggregate = false;
  for (size_t i = 0; i < count; i++) {
    if (defined->op == OP_UNDEFINED)
      defined = values[i];
    differs |= values[i] != defined && values[i]->op != OP_UNDEFINED;
    has_aggregate |= values[i]->op == OP_AGGREGATE;
  }
  if (!differs)
    return defined;
  if (has_aggregate)
    return merge_aggregates(expander, values, count);
  Value *phi = new_phi(expander, defined, count);
  memcpy(phi->operands, values, count * sizeof *values);
  return phi;
}

static bool all_share_chunk(Edges edges, size_t at) {
  EACH (edge, edges)
    if (edge->variables.chunks.items[at] != edges.items->variables.chunks.items[at])
      return false;
  return true;
}

void merge_variables(Expander *expander, Edges edges) {
  expander->variables = edges.items->variables;
  if (edges.count == 1)
    return;
  Value **values = NEW_ARRAY(expander->graph->arena, Value *, edges.count);
  for (size_t at = 0; at < expander->variables.chunks.count; at++) {
    if (all_share_chunk(edges, at))
      continue;
    for (size_t local = at * CHUNK_SIZE; local < (at + 1) * CHUNK_SIZE; local++) {
      bool is_in_scope = true;
      for (size_t i = 0; i < edges.count && is_in_scope; i++)
        is_in_scope = (values[i] = get_variable(&edges.items[i].variables, local));
      set_variable(expander, local,
                   is_in_scope ? merge_values(expander, values, edges.count) : NULL);
    }
  }
}
