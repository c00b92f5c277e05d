// Which values are equal, which differ from thread to thread, and where each is made and last used.
#include "analyzer/facts/facts.h"

static const Value *twin_of(const Value *value) {
  return value->twin ? value->twin : value;
}

bool same_value(const Value *a, const Value *b) {
  return twin_of(a) == twin_of(b);
}

static bool mentions_within(const Value *value, const Value *part, unsigned depth) {
  if (value == part)
    return true;
  if (!depth || (!is_pure(value) && value->op != OP_LOAD && value->op != OP_COLLECTIVE))
    return false;
  EACH_OPERAND (operand, value)
    if (mentions_within(*operand, part, depth - 1))
      return true;
  return false;
}

bool mentions(const Value *value, const Value *part) {
  enum { DEEPEST = 10 };
  return mentions_within(value, part, DEEPEST);
}

// Weak loads of one address are twins whatever is stored in between. That suits what twins are for:
// seeing that `table->locks` names the same array on two lines.
static Value *find_twin(Graph *graph, Map *loads, Value *value) {
  if (value->twin)
    return value->twin;
  value->twin = value;
  if (value->op == OP_LOAD && value->order == ORDER_WEAK) {
    const Value *address = find_twin(graph, loads, value->operands[0]);
    void **first = map_slot(graph->arena, loads, &address, sizeof address);
    *first = *first ? *first : value;
    value->twin = *first;
  } else if (is_pure(value) && value->operand_count) {
    Value pattern = *value, *operands[value->operand_count];
    for (unsigned i = 0; i < value->operand_count; i++)
      operands[i] = find_twin(graph, loads, value->operands[i]);
    pattern.operands = operands;
    value->twin = pure_value(graph, &pattern);
  }
  return value->twin;
}

static unsigned own_variance(const Subject *subject, const Value *value, unsigned inherited) {
  enum { BY_BOTH = VARIES_BY_THREAD | VARIES_BY_BLOCK };
  switch (value->op) {
  case OP_SPECIAL:
    if (value->number < SPECIAL_BLOCK_INDEX || value->number == SPECIAL_LANE ||
        value->number == SPECIAL_WARP)
      return VARIES_BY_THREAD;
    return value->number < SPECIAL_BLOCK_SIZE ? VARIES_BY_BLOCK : VARIES_BY_LAUNCH;
  case OP_PARAMETER:
    return subject->root->is_kernel || value->type.kind != TYPE_INTEGER
               ? VARIES_BY_LAUNCH
               : BY_BOTH | VARIES_WITH_REPEATS;
  case OP_GLOBAL:
    return value->variable->space == SPACE_SHARED ? VARIES_BY_BLOCK : 0;
  case OP_LOAD:
    return inherited & VARIES_BY_BLOCK && space_of(subject, value->operands[0]) != SPACE_SHARED
               ? VARIES_WITH_REPEATS
               : 0;
  case OP_REM:
  case OP_AND:
  case OP_MIX:
  case OP_WITH:
  case OP_PART:
  case OP_BLEND:
    return inherited & VARIES_BY_BLOCK ? VARIES_WITH_REPEATS : 0;
  case OP_PHI:
    return value->block->dominator && value->block->dominator->end == END_BRANCH
               ? value->block->dominator->condition->varies
               : 0;
  case OP_COLLECTIVE:
    return VARIES_BY_THREAD;
  case OP_ATOMIC:
  case OP_CLOCK:
  case OP_UNKNOWN:
  case OP_CALL:
  case OP_OPAQUE:
    return subject->side == SIDE_DEVICE ? BY_BOTH : 0;
  default:
    return 0;
  }
}

// A value comes after its operands, except in a phi, so few rounds are needed.
static void find_variance(const Subject *subject) {
  for (bool changed = true; changed;) {
    changed = false;
    EACH (each, subject->graph->values) {
      Value *value = *each;
      unsigned varies = value->varies;
      EACH_OPERAND (operand, value)
        varies |= (*operand)->varies;
      varies |= own_variance(subject, value, varies);
      changed |= varies != value->varies;
      value->varies = varies;
    }
  }
}

static void find_definitions(const Graph *graph) {
  EACH (each, graph->values) {
    Value *value = *each;
    value->defined_in = value->block ? value->block->id : 0;
    EACH_OPERAND (operand, value)
      if (is_pure(value) && (*operand)->defined_in > value->defined_in)
        value->defined_in = (*operand)->defined_in;
  }
}

static void mark_use(Value *value, const Block *block) {
  unsigned use = block->id;
  for (const Loop *loop = block->loop; loop && loop->header->id > value->defined_in;
       loop = loop->parent)
    use = loop->last->id;
  // Zero is kept for a value that no branch depends on.
  use += !use;
  if (value->last_use >= use)
    return;
  value->last_use = use;
  if (value->op == OP_LOAD)
    mark_use(value->twin, block);
  if (is_pure(value) && value->twin && value->twin != value)
    mark_use(value->twin, block);
  if (value->op == OP_BARRIER && value->scope >= SCOPE_BLOCK && value->operand_count)
    mark_use(value->operands[BARRIER_PREDICATE], block);
  for (unsigned i = 0; i < value->operand_count && (is_pure(value) || value->op == OP_PHI); i++) {
    const Block *from = value->op == OP_PHI ? value->block->previous.items[i] : NULL;
    mark_use(value->operands[i], from && from->id >= value->block->id ? from : block);
  }
}

// The stores that a load of a shared variable takes its value from, within one turn of its loop:
// across a barrier, or just after the thread's own store.
static bool mark_broadcast_stores(const Subject *subject, const Value *load, const Value *barrier) {
  bool found = false;
  const Block *use = subject->graph->blocks
                         .items[load->last_use < subject->graph->blocks.count ? load->last_use : 0];
  EACH (each, subject->writes) {
    Value *store = *each;
    if (store->op != OP_STORE || !same_value(store->operands[0], load->operands[0]))
      continue;
    store->is_broadcast = true;
    store->last_use = store->last_use > load->last_use ? store->last_use : load->last_use;
    if (stands_before(store, store->block == load->block ? load : barrier) &&
        (!load->block->loop || loop_holds(load->block->loop, store->block))) {
      mark_use(store->operands[1], use);
      found = true;
    }
  }
  return found;
}

static void find_broadcasts(const Subject *subject) {
  const Value *barrier = NULL;
  EACH_INSTR (each, subject->graph) {
    Value *value = *each;
    barrier = value->op == OP_BARRIER ? value : barrier;
    if (!value->last_use)
      continue;
    if (value->op == OP_COLLECTIVE && value->number == COLLECTIVE_SHUFFLE &&
        !(value->operands[2]->varies & VARIES_BY_THREAD)) {
      value->is_broadcast = true;
      mark_use(value->operands[1], value->block);
    } else if (value->op == OP_LOAD && barrier &&
               space_of(subject, value->operands[0]) == SPACE_SHARED &&
               !(value->operands[0]->varies & VARIES_BY_THREAD)) {
      value->is_broadcast = mark_broadcast_stores(subject, value, barrier);
    }
  }
}

static void find_last_uses(const Graph *graph) {
  for (size_t i = graph->blocks.count; i--;) {
    const Block *block = graph->blocks.items[i];
    if (block->end == END_BRANCH)
      mark_use(block->condition, block);
    EACH (instruction, block->instructions) {
      if ((*instruction)->op != OP_LAUNCH)
        continue;
      mark_use((*instruction)->operands[LAUNCH_KERNEL], block);
      mark_use((*instruction)->operands[LAUNCH_COOPERATIVE], block);
    }
  }
}

static bool is_read_back(const Subject *subject, const bool *is_derived, const Value *load) {
  if (space_of(subject, load->operands[0]) != SPACE_SHARED)
    return false;
  spend(subject->graph, subject->writes.count);
  EACH (write, subject->writes)
    if ((*write)->op == OP_STORE && is_derived[(*write)->operands[1]->id] &&
        same_value((*write)->operands[0], load->operands[0]))
      return true;
  return false;
}

// The struct `threadIdx` lists all three coordinates, which is no use of them.
bool uses_special(const Graph *graph, unsigned which) {
  EACH (value, graph->values)
    EACH_OPERAND (operand, *value)
      if ((*operand)->op == OP_SPECIAL && (*operand)->number == which &&
          (*value)->op != OP_AGGREGATE)
        return true;
  return false;
}

static bool *find_derived(const Subject *subject, const Value *source) {
  const Graph *graph = subject->graph;
  bool *is_derived = NEW_ARRAY(graph->arena, bool, graph->values.count);
  is_derived[source->id] = true;
  for (bool changed = true; changed;) {
    changed = false;
    spend(graph, graph->values.count);
    EACH (each, graph->values) {
      const Value *value = *each;
      bool passes_on = is_pure(value) || value->op == OP_PHI || value->op == OP_COLLECTIVE ||
                       value->op == OP_BARRIER;
      bool is_new = value->op == OP_LOAD && is_read_back(subject, is_derived, value);
      EACH_OPERAND (operand, value)
        is_new |= passes_on && is_derived[(*operand)->id];
      // A flag that is set on one arm of a test carries that test.
      const Block *before = value->op == OP_PHI && value->block ? value->block->dominator : NULL;
      is_new |= before && before->end == END_BRANCH && value->type.kind == TYPE_BOOL &&
                is_derived[before->condition->id];
      changed |= is_new && !is_derived[value->id];
      is_derived[value->id] |= is_new;
    }
  }
  return is_derived;
}

// Walks add values to the graph, and an answer has no room for those.
const bool *derived_from(const Subject *subject, const Value *source) {
  size_t key[] = {source->id, subject->graph->values.count};
  void **known = map_slot(subject->graph->arena, subject->derivations, key, sizeof key);
  return *known = *known ? *known : find_derived(subject, source);
}

Blocks deciding_branches(const Subject *subject, const Block *block) {
  const Graph *graph = subject->graph;
  bool *is_listed = NEW_ARRAY(graph->arena, bool, graph->blocks.count);
  Blocks found = {0};
  spend(graph, graph->blocks.count);
  for (size_t i = 0; i <= found.count; i++) {
    Blocks direct = (i ? found.items[i - 1] : block)->controllers;
    direct.capacity = direct.count;
    for (const Loop *loop = i ? NULL : block->loop; loop; loop = loop->parent) {
      for (unsigned id = loop->header->id; id <= loop->last->id; id++) {
        Block *inner = graph->blocks.items[id];
        if (inner->end == END_BRANCH &&
            loop_holds(loop, inner->next[0]) != loop_holds(loop, inner->next[1]))
          PUSH(graph->arena, direct, inner);
      }
    }
    EACH (branch, direct) {
      if (!is_listed[(*branch)->id])
        PUSH(graph->arena, found, *branch);
      is_listed[(*branch)->id] = true;
    }
  }
  return found;
}

void describe_values(Subject *subject) {
  Graph *graph = subject->graph;
  Map loads = {0};
  EACH (block, graph->blocks) {
    EACH (instruction, (*block)->instructions) {
      find_twin(graph, &loads, *instruction);
      EACH_OPERAND (operand, *instruction)
        find_twin(graph, &loads, *operand);
    }
    if ((*block)->end == END_BRANCH)
      find_twin(graph, &loads, (*block)->condition);
  }
  find_variance(subject);
  find_definitions(graph);
  find_last_uses(graph);
  find_broadcasts(subject);
}
