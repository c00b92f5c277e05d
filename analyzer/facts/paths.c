#include "analyzer/facts/paths.h"

#include <limits.h>

enum {
  DEEPEST_TERM = 10,
  STEPS_OF_A_VISIT = 40,
  MOST_COUNTED_TURNS = 8,
  MOST_VISITS_OF_A_BLOCK = 48
};

static const Fact *add_fact(const Subject *subject, const Fact *facts, Value *key, Value *value,
                            unsigned expires) {
  spend(subject->graph, sizeof(Fact) / 2);
  Fact *fact = NEW(subject->graph->arena, Fact);
  *fact = (Fact){key, value, expires, facts};
  return fact;
}

const Fact *with_fact(const Subject *subject, const Fact *facts, Value *key, Value *value) {
  return add_fact(subject, facts, key, value, UINT_MAX);
}

static Value *look_up(const Subject *subject, const Fact *facts, Value *key) {
  size_t steps = 1;
  for (; facts && facts->key != key; facts = facts->next)
    steps++;
  spend(subject->graph, steps);
  return facts ? facts->value : key;
}

// A setting that is read twice from memory that nothing writes is one value.
static bool repeats_its_twin(const Subject *subject, const Value *load) {
  return load->op == OP_LOAD && load->twin && load->twin != load &&
         load->twin->block->loop == load->block->loop && !is_written(subject, load->operands[0]);
}

static Value *resolve_within(const Subject *subject, const Fact *facts, Value *value,
                             unsigned depth) {
  Value *known = look_up(subject, facts, value);
  if (known != value)
    return depth ? resolve_within(subject, facts, known, depth - 1) : known;
  if (repeats_its_twin(subject, value))
    return look_up(subject, facts, value->twin);
  if (!depth || !(is_arithmetic(value) || value->op == OP_SELECT || value->op == OP_MEMBER))
    return value;
  Value pattern = *value, *operands[3];
  bool changed = false;
  for (unsigned i = 0; i < value->operand_count; i++) {
    operands[i] = resolve_within(subject, facts, value->operands[i], depth - 1);
    changed |= operands[i] != value->operands[i];
  }
  if (!changed)
    return value;
  pattern.operands = operands;
  Value *rebuilt = pure_value(subject->graph, &pattern);
  for (unsigned i = 0; i < value->operand_count && is_pure(rebuilt) && rebuilt->operand_count;
       i++) {
    rebuilt->varies |= operands[i]->varies;
    if (operands[i]->defined_in > rebuilt->defined_in)
      rebuilt->defined_in = operands[i]->defined_in;
  }
  return look_up(subject, facts, rebuilt);
}

Value *resolve(const Subject *subject, const Fact *facts, Value *value) {
  return resolve_within(subject, facts, value, DEEPEST_TERM);
}

static unsigned later(unsigned a, unsigned b) {
  return a > b ? a : b;
}

static void record(const Subject *subject, const Fact **facts, Value *condition, bool holds,
                   unsigned expires) {
  expires = later(expires, condition->last_use);
  Value *const *operands = condition->operands;
  if (condition->op == OP_NOT) {
    record(subject, facts, operands[0], !holds, expires);
    return;
  }
  if (condition->type.kind != TYPE_BOOL)
    return;
  if (condition->op == (holds ? OP_AND : OP_OR)) {
    record(subject, facts, operands[0], holds, expires);
    record(subject, facts, operands[1], holds, expires);
  }
  if (condition->op == OP_EQUAL && is_constant(operands[1]) && holds)
    *facts =
        add_fact(subject, *facts, operands[0], operands[1], later(expires, operands[0]->last_use));
  // What a poll gave may be tested again through a phi, by a condition that does not exist yet.
  if (condition->op == OP_EQUAL && is_access(operands[0]))
    expires = later(expires, operands[0]->last_use);
  *facts =
      add_fact(subject, *facts, condition, constant(subject->graph, BOOL_TYPE, holds), expires);
}

bool assume(const Subject *subject, const Fact **facts, Value *condition, bool holds) {
  Value *resolved = resolve(subject, *facts, condition);
  if (is_constant(resolved))
    return (resolved->number != 0) == holds;
  Value *core = condition->op == OP_NOT ? condition->operands[0] : condition;
  record(subject, facts, resolved, holds, core->last_use);
  return true;
}

Block *guard_of(const Block *block, bool *holds) {
  Block *from = block->previous.count == 1 ? block->previous.items[0] : NULL;
  if (!from || from->end != END_BRANCH)
    return NULL;
  *holds = from->next[0] == block;
  return from;
}

const Fact *facts_at(const Subject *subject, const Block *block) {
  if (!block->dominator)
    return NULL;
  spend(subject->graph, 2);
  const Fact *facts = facts_at(subject, block->dominator);
  bool holds = false;
  const Block *guard = guard_of(block, &holds);
  if (guard)
    assume(subject, &facts, guard->condition, holds);
  return facts;
}

static bool may_have_come(const Subject *subject, const Fact *facts, const Block *from,
                          const Block *to) {
  if (from->end == END_BRANCH && from->next[0] != from->next[1] &&
      !assume(subject, &facts, from->condition, from->next[0] == to))
    return false;
  for (; from && from != to->dominator; from = from->dominator) {
    bool holds = false;
    const Block *guard = guard_of(from, &holds);
    if (guard && !assume(subject, &facts, guard->condition, holds))
      return false;
  }
  return true;
}

Value *resolve_choice(const Subject *subject, const Fact *facts, Value *value) {
  value = resolve(subject, facts, value);
  // In a loop, the facts may be of a later turn than the choice.
  if (value->op != OP_PHI || value->block->loop)
    return value;
  Value *only = NULL;
  for (unsigned i = 0; i < value->operand_count; i++) {
    spend(subject->graph, value->block->id);
    if (!may_have_come(subject, facts, value->block->previous.items[i], value->block))
      continue;
    if (only && only != value->operands[i])
      return value;
    only = value->operands[i];
  }
  return only ? resolve_choice(subject, facts, only) : value;
}

size_t position_among_predecessors(const Block *from, unsigned slot) {
  const Block *to = from->next[slot];
  size_t position = 0;
  for (bool skips_one = slot && from->next[0] == to;; position++) {
    if (to->previous.items[position] == from && !skips_one)
      return position;
    skips_one &= to->previous.items[position] != from;
  }
}

typedef struct {
  unsigned block;       // Drop what expires before it.
  unsigned first_stale; // Drop what depends on this block or a later one.
  unsigned variance;    // Drop what has one of these bits.
} Forgetting;

static const Fact *forget(const Subject *subject, const Fact *facts, Forgetting what) {
  if (!facts)
    return NULL;
  spend(subject->graph, 2);
  const Fact *rest = forget(subject, facts->next, what);
  if (facts->expires < what.block ||
      later(facts->key->defined_in, facts->value->defined_in) >= what.first_stale ||
      facts->key->varies & what.variance)
    return rest;
  return rest == facts->next ? facts
                             : add_fact(subject, rest, facts->key, facts->value, facts->expires);
}

// Following a counter would unroll its loop.
static bool is_count(const Value *value) {
  return (value->op >= OP_ADD && value->op <= OP_SHR) || is_address_step(value);
}

static unsigned *visits_of(Walk *walk, const Block *block) {
  Arena *arena = walk->subject->graph->arena;
  unsigned **visits = (unsigned **)map_slot(arena, &walk->seen, &block->id, sizeof block->id);
  return *visits = *visits ? *visits : NEW(arena, unsigned);
}

static const Fact *cross_edge(Walk *walk, const Fact *facts, const Block *from, unsigned slot) {
  const Subject *subject = walk->subject;
  const Block *to = from->next[slot];
  bool may_count = walk->follows_counters && *visits_of(walk, to) < MOST_COUNTED_TURNS;
  unsigned first_stale = to->id <= from->id ? to->id : UINT_MAX;
  size_t position = position_among_predecessors(from, slot);
  const Fact *after = forget(subject, facts, (Forgetting){to->id, first_stale, 0});
  EACH (phi, to->phis) {
    Value *operand = (*phi)->operands[position];
    if ((*phi)->last_use < to->id)
      continue;
    Value *value = resolve(subject, facts, operand);
    if (to->loop && is_count(operand) && !(may_count && is_constant(value)))
      continue;
    if (value->defined_in < first_stale && value->op != OP_UNDEFINED)
      after = add_fact(subject, after, *phi, value, (*phi)->last_use);
  }
  return after;
}

static bool is_first_visit(Walk *walk, const Block *block, const Fact *facts) {
  Arena *arena = walk->subject->graph->arena;
  uint64_t key[] = {block->id, 1};
  for (; facts; facts = facts->next) {
    uint64_t pair = ((uint64_t)facts->key->id << 32 | facts->value->id) * 0x9e3779b97f4a7c15U;
    key[1] += pair ^ pair >> 29;
  }
  void **seen = map_slot(arena, &walk->seen, key, sizeof key);
  if (*seen)
    return false;
  *seen = walk;
  unsigned visits = ++*visits_of(walk, block);
  if (visits == MOST_VISITS_OF_A_BLOCK + 1)
    record_gap(walk->subject, GAP_PATHS, block->end_place,
               "too many paths lead here to follow all");
  return visits <= MOST_VISITS_OF_A_BLOCK;
}

static const Fact *learn(const Subject *subject, const Fact *facts, Value *key, Value *value,
                         unsigned expires) {
  return is_constant(value) ? add_fact(subject, facts, key, value, expires) : facts;
}

static Value *content_of(const Subject *subject, const Value *access) {
  return mix(subject->graph, "content", OTHER_TYPE, 1, &access->operands[0]->twin);
}

// What a leader tells its group, through a shuffle or a shared variable, it also hears itself.
static const Fact *pass_instruction(const Walk *walk, const Fact *facts, Value *instruction) {
  const Subject *subject = walk->subject;
  const Fact *after = facts;
  if (walk->changes_thread && (instruction->op == OP_BARRIER || instruction->op == OP_COLLECTIVE))
    after = forget(subject, facts, (Forgetting){0, UINT_MAX, VARIES_BY_THREAD});
  if (!instruction->is_broadcast)
    return after;
  if (instruction->op == OP_STORE) {
    Value *value = resolve(subject, facts, instruction->operands[1]);
    return add_fact(subject, after, content_of(subject, instruction),
                    is_constant(value) ? value : undefined(subject->graph), instruction->last_use);
  }
  Value *source =
      instruction->op == OP_LOAD ? content_of(subject, instruction) : instruction->operands[1];
  return learn(subject, after, instruction, resolve(subject, facts, source), instruction->last_use);
}

static void walk_block(Walk *walk, const Block *block, size_t position, const Fact *facts) {
  const Subject *subject = walk->subject;
  spend(subject->graph, STEPS_OF_A_VISIT + 4 * (block->instructions.count - position));
  for (; position < block->instructions.count; position++) {
    Value *instruction = block->instructions.items[position];
    if (!walk->visit(walk, instruction, facts))
      return;
    facts = pass_instruction(walk, facts, instruction);
  }
  walk->reached_end |= block->end == END_RETURN || block->end == END_EXIT;
  for (unsigned slot = 0; slot < successor_count(block); slot++) {
    const Block *next = block->next[slot];
    const Fact *after = facts;
    // An assertion is expected to hold, so it rules no path out.
    bool is_decision = block->end == END_BRANCH && !block->next[!slot]->is_doomed;
    if (next->is_doomed || (is_decision && !assume(subject, &after, block->condition, !slot)))
      continue;
    if (walk->within && !loop_holds(walk->within, next)) {
      walk->reached_end = true;
      continue;
    }
    after = cross_edge(walk, after, block, slot);
    if (is_first_visit(walk, next, after))
      walk_block(walk, next, 0, after);
  }
}

void walk_after(Walk *walk, const Value *instruction, const Fact *facts) {
  walk_block(walk, instruction->block, instruction->position + 1, facts);
}

void walk_from_entry(Walk *walk, const Fact *facts) {
  walk_block(walk, walk->subject->graph->blocks.items[0], 0, facts);
}
