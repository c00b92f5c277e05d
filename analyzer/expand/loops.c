// Which parts of which variables a loop changes. A loop is first expanded as if nothing did, and
// again each time that turns out wrong, so a flag that only dead code sets stays a constant.
#include "analyzer/expand/expander.h"

typedef struct Change Change;
typedef VEC(Change *) ChangeList;
struct Change {
  Value *key;   // Of a member.
  size_t local; // Of a whole variable.
  bool is_whole;
  ChangeList members;
  Value *phi;
};

struct Changes {
  ChangeList variables;
};

Changes *changes_in_loop(Expander *expander, const Activation *call, const Block *header) {
  uint64_t key[] = {call->context, (uintptr_t)header};
  void **slot = map_slot(expander->graph->arena, &expander->changes_by_loop, key, sizeof key);
  if (!*slot)
    *slot = NEW(expander->graph->arena, Changes);
  return *slot;
}

static Change *find_change(Arena *arena, ChangeList *list, Value *key, size_t local) {
  EACH (change, *list)
    if ((*change)->key == key && (*change)->local == local)
      return *change;
  Change *change = NEW(arena, Change);
  *change = (Change){.key = key, .local = local};
  PUSH(arena, *list, change);
  return change;
}

static Value *with_phis(Expander *expander, Change *change, Value *value) {
  Graph *graph = expander->graph;
  if (change->is_whole) {
    change->phi = new_phi(expander, value, 1);
    change->phi->operands[0] = value;
    return change->phi;
  }
  EACH (member, change->members)
    value = with_member(graph, value, (*member)->key,
                        with_phis(expander, *member, member_of(graph, value, (*member)->key)));
  return value;
}

void add_loop_phis(Expander *expander, Changes *changes) {
  EACH (change, changes->variables) {
    Value *value = get_variable(&expander->variables, (*change)->local);
    set_variable(expander, (*change)->local,
                 with_phis(expander, *change, value ? value : undefined(expander->graph)));
  }
}

static bool note_change(Graph *graph, Change *change, Value *before, Value *after) {
  if (change->is_whole)
    return false;
  if (after->op != OP_AGGREGATE || aggregate_base(after) != aggregate_base(before)) {
    change->is_whole = true;
    return true;
  }
  bool is_new = false;
  for (unsigned at = 1; at < after->operand_count; at += 2) {
    Value *key = after->operands[at], *old = member_of(graph, before, key);
    if (old != after->operands[at + 1])
      is_new |= note_change(graph, find_change(graph->arena, &change->members, key, 0), old,
                            after->operands[at + 1]);
  }
  return is_new;
}

bool note_changes(Expander *expander, Changes *changes, const Variables *header,
                  const Variables *latch) {
  Graph *graph = expander->graph;
  bool is_new = false;
  for (size_t at = 0; at < header->chunks.count; at++) {
    if (header->chunks.items[at] == latch->chunks.items[at])
      continue;
    for (size_t local = at * CHUNK_SIZE; local < (at + 1) * CHUNK_SIZE; local++) {
      Value *before = get_variable(header, local), *after = get_variable(latch, local);
      if (before && after && before != after)
        is_new |= note_change(graph, find_change(graph->arena, &changes->variables, NULL, local),
                              before, after);
    }
  }
  return is_new;
}

static void add_phi_operand(Graph *graph, const Change *change, Value *value) {
  if (!change->is_whole) {
    EACH (member, change->members)
      add_phi_operand(graph, *member, member_of(graph, value, (*member)->key));
    return;
  }
  Value *phi = change->phi;
  Values operands = {phi->operands, phi->operand_count, phi->operand_count};
  PUSH(graph->arena, operands, value);
  phi->operands = operands.items;
  phi->operand_count++;
  if (phi->operands[0]->op == OP_UNDEFINED)
    phi->type = value->type;
}

void close_loop_phis(Expander *expander, const Changes *changes, Edges latches) {
  EACH (latch, latches) {
    EACH (change, changes->variables) {
      Value *value = get_variable(&latch->variables, (*change)->local);
      add_phi_operand(expander->graph, *change, value ? value : undefined(expander->graph));
    }
  }
}
