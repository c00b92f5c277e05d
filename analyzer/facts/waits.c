// Finds the loops that wait. First comes the slice: all that decides whether the loop ends. Then a
// search for an idle turn: a path round the loop that changes nothing in the slice, and that the
// next turn can take again. The reads on such a turn are the polls.
#include "analyzer/facts/paths.h"

enum { MOST_TURNS = 200, LONGEST_TURN = 400 };

typedef struct {
  Subject *subject;
  const Loop *loop;
  Map marks; // The values and the branches of the slice.
  Values slice, reads, phis, clocks, own_writes;
  Value *earlier_read;
  bool is_opaque;
  Wait wait;
  unsigned turns;
  Block *path[LONGEST_TURN];
  unsigned length;
} Search;

static bool mark(Search *search, const void *thing) {
  void **slot = map_slot(search->subject->graph->arena, &search->marks, &thing, sizeof thing);
  bool is_new = !*slot;
  *slot = search;
  return is_new;
}

static bool is_marked(const Search *search, const void *thing) {
  return map_get(&search->marks, &thing, sizeof thing);
}

static void add_value(Search *search, Value *value);
static void add_controllers(Search *search, const Block *block);

static void add_branch(Search *search, const Block *block) {
  if (block->end != END_BRANCH || !loop_holds(search->loop, block) || !mark(search, block))
    return;
  add_value(search, block->condition);
  add_controllers(search, block);
}

static void add_controllers(Search *search, const Block *block) {
  EACH (controller, block->controllers)
    add_branch(search, *controller);
}

static void add_value(Search *search, Value *value) {
  Arena *arena = search->subject->graph->arena;
  if (!mark(search, value))
    return;
  bool is_read =
      is_access(value) && space_of(search->subject, value->operands[0]) != SPACE_CONSTANT;
  if (!is_pure(value) && !loop_holds(search->loop, value->block)) {
    search->earlier_read = is_read && !search->earlier_read ? value : search->earlier_read;
    return;
  }
  PUSH(arena, search->slice, value);
  if (is_read)
    PUSH(arena, search->reads, value);
  if (value->op == OP_PHI && value->block == search->loop->header)
    PUSH(arena, search->phis, value);
  if (value->op == OP_CLOCK)
    PUSH(arena, search->clocks, value);
  search->wait.is_voted |= value->op == OP_COLLECTIVE || value->op == OP_BARRIER;
  search->is_opaque |= value->op >= OP_ALLOCATION;
  // What an atomic writes does not decide what it reads.
  for (unsigned i = 0; i < value->operand_count; i++)
    if (value->op != OP_ATOMIC || i != 1)
      add_value(search, value->operands[i]);
  if (value->block)
    add_controllers(search, value->block);
  for (size_t i = 0; value->op == OP_PHI && value->block && i < value->block->previous.count; i++) {
    const Block *from = value->block->previous.items[i];
    if (!loop_holds(search->loop, from))
      continue;
    add_branch(search, from);
    add_controllers(search, from);
  }
}

static Block *block_in(const Search *search, unsigned id) {
  Block *block = search->subject->graph->blocks.items[id];
  spend(search->subject->graph, 1 + block->instructions.count);
  return block;
}

static bool add_exits(Search *search) {
  bool has_exit = false;
  for (unsigned id = search->loop->header->id; id <= search->loop->last->id; id++) {
    const Block *block = block_in(search, id);
    for (unsigned slot = 0; slot < successor_count(block); slot++) {
      if (loop_holds(search->loop, block->next[slot]) || block->next[slot]->is_doomed)
        continue;
      add_branch(search, block);
      has_exit = true;
    }
  }
  return has_exit;
}

static bool may_write(const Value *instruction, const Value *read) {
  if (instruction == read)
    return false;
  if (is_write(instruction))
    return read->op == OP_LOAD ? may_alias_unknown(instruction->operands[0], read->operands[0])
                               : may_alias(instruction->operands[0], read->operands[0]);
  return instruction->op == OP_OPAQUE && (instruction->operand_count || instruction->name);
}

// When all threads read one flag and only some get to write it, the rest have no help of their own.
static bool helps_only_some_threads(const Search *search, const Value *write, const Value *read) {
  if (read->operands[0]->varies & VARIES_BY_THREAD || write->op != OP_STORE ||
      !is_constant(write->operands[1]))
    return false;
  EACH (controller, write->block->controllers)
    if (loop_holds(search->loop, *controller) &&
        (*controller)->condition->varies & VARIES_BY_THREAD && !is_marked(search, *controller))
      return true;
  return false;
}

// A loop may end itself by writing what it reads, so what decides those writes joins the slice.
static void add_own_writes(Search *search) {
  for (size_t i = 0; i < search->reads.count; i++) {
    const Value *read = search->reads.items[i];
    for (unsigned id = search->loop->header->id; id <= search->loop->last->id; id++) {
      EACH (each, block_in(search, id)->instructions) {
        if (!may_write(*each, read) || ((*each)->op == OP_ATOMIC && is_marked(search, *each)) ||
            helps_only_some_threads(search, *each, read))
          continue;
        PUSH(search->subject->graph->arena, search->own_writes, *each);
        add_controllers(search, (*each)->block);
      }
    }
  }
}

static bool only_reads(const Search *search, const Loop *loop) {
  for (unsigned id = loop->header->id; id <= loop->last->id; id++)
    EACH (instruction, block_in(search, id)->instructions)
      if ((*instruction)->op != OP_LOAD)
        return false;
  return true;
}

// An inner loop that only reads, such as a scan of flags, is part of the turn as a whole.
static const Loop *scan_round(const Search *search, const Block *block) {
  const Loop *inner = block->loop;
  while (inner && inner->parent != search->loop)
    inner = inner->parent;
  return inner && only_reads(search, inner) ? inner : NULL;
}

static bool is_on_path(const Search *search, const Value *instruction) {
  const Loop *scan = scan_round(search, instruction->block);
  spend(search->subject->graph, search->length);
  for (unsigned i = 0; i < search->length; i++)
    if (search->path[i] == (scan ? scan->header : instruction->block))
      return true;
  return false;
}

static bool is_counting(const Value *atomic) {
  return atomic->op == OP_ATOMIC && atomic->update >= UPDATE_ADD && atomic->update <= UPDATE_DEC &&
         !is_number(atomic->operands[1], 0);
}

// `while (atomicAdd(lock, 1) != 0) atomicSub(lock, 1)` leaves the lock as it was.
static bool undoes_a_read(const Search *search, const Value *write) {
  EACH (read, search->reads)
    if (is_counting(*read) && is_counting(write) &&
        same_value((*read)->operands[0], write->operands[0]) &&
        ((*read)->update != write->update || (*read)->operands[1] != write->operands[1]))
      return true;
  return false;
}

static bool has_undo(const Search *search) {
  EACH (write, search->own_writes)
    if (is_on_path(search, *write) && undoes_a_read(search, *write))
      return true;
  return false;
}

// The decision on the read that the path took, as a condition that holds.
static Poll describe_poll(const Search *search, const Fact *facts, Value *read) {
  Poll poll = {.read = read};
  for (; facts; facts = facts->next)
    if (facts->key->type.kind == TYPE_BOOL && facts->key->op != OP_PHI &&
        is_constant(facts->value) && mentions(facts->key, read))
      poll.stays = facts->value->number ? facts->key : negation(search->subject->graph, facts->key);
  Value *test = poll.stays && poll.stays->op == OP_NOT ? poll.stays->operands[0] : poll.stays;
  for (unsigned side = 0; test && (test->op == OP_EQUAL || test->op == OP_LESS) && side < 2; side++)
    if (without_casts(test->operands[side]) == read)
      poll.comparand = test->operands[!side];
  for (unsigned i = search->length; i--;)
    if (is_marked(search, search->path[i]) &&
        (!poll.test || mentions(search->path[i]->condition, read)))
      poll.test = search->path[i];
  return poll;
}

// A CAS that expects what was just read fails only because another thread got on.
static bool is_retry(const Search *search, const Value *read) {
  if (read->op != OP_ATOMIC || read->update != UPDATE_CAS)
    return false;
  const Value *expected = read->operands[2];
  bool clears_lock_bit = expected->op == OP_AND && is_constant(expected->operands[1]);
  return expected->defined_in >= search->loop->header->id && !clears_lock_bit;
}

static bool memory_moves(const Search *search, const Fact *facts) {
  EACH (write, search->own_writes)
    if (is_on_path(search, *write) && !undoes_a_read(search, *write))
      return true;
  EACH (read, search->reads) {
    if (!is_on_path(search, *read))
      continue;
    if (is_retry(search, *read))
      return true;
    if (!is_counting(*read) || has_undo(search))
      continue;
    const Value *stays = describe_poll(search, facts, *read).stays;
    if (!stays || stays->op != OP_NOT || stays->operands[0]->op != OP_EQUAL ||
        !is_constant(stays->operands[0]->operands[1]))
      return true;
  }
  return false;
}

typedef struct {
  const Search *search;
  Value *const *next;
  Map seen;
} Changes;

static bool depends_on_change(Changes *changes, const Value *value) {
  const Search *search = changes->search;
  if (value->defined_in < search->loop->header->id)
    return false;
  for (size_t i = 0; i < search->phis.count; i++)
    if (value == search->phis.items[i])
      return changes->next[i] != value;
  void **seen = map_slot(search->subject->graph->arena, &changes->seen, &value, sizeof value);
  if (*seen)
    return false;
  *seen = changes;
  const Loop *scan = value->op == OP_PHI ? scan_round(search, value->block) : NULL;
  if ((value->op == OP_PHI && !scan) || value->op == OP_CLOCK)
    return true;
  for (unsigned id = scan ? scan->header->id : 0; scan && id <= scan->last->id; id++)
    if (block_in(search, id)->end == END_BRANCH &&
        depends_on_change(changes, block_in(search, id)->condition))
      return true;
  for (unsigned i = 0; i < value->operand_count; i++)
    if ((value->op != OP_ATOMIC || !i) && depends_on_change(changes, value->operands[i]))
      return true;
  return false;
}

// Whether the value is worked out from both, or is picked by a test of the counter.
static bool changes_with(const Value *value, const Value *counter, const Value *read) {
  const Block *before =
      value->op == OP_PHI && !is_header(value->block) ? value->block->dominator : NULL;
  if (before && before->end == END_BRANCH && value->type.kind != TYPE_BOOL &&
      mentions(before->condition, counter) && !mentions(value->operands[0], counter))
    return true;
  bool is_logic =
      value->op == OP_AND || value->op == OP_OR || value->op == OP_NOT || value->op == OP_CAST;
  return is_pure(value) && !(is_logic && value->type.kind == TYPE_BOOL) && mentions(value, read) &&
         mentions(value, counter);
}

// Whether the value only counts turns: no read's address, and no test of a read, depends on it.
static bool only_bounds_the_loop(const Search *search, const Value *counter) {
  EACH (read, search->reads) {
    spend(search->subject->graph, search->slice.count);
    if (mentions((*read)->operands[0], counter))
      return false;
    EACH (value, search->slice)
      if (changes_with(*value, counter, *read))
        return false;
  }
  return true;
}

typedef enum { TURN_IDLES, TURN_COUNTS, TURN_MOVES } TurnKind;

static TurnKind judge_variables(const Search *search, Value *const *next) {
  TurnKind kind = TURN_IDLES;
  for (size_t i = 0; i < search->phis.count; i++) {
    const Value *phi = search->phis.items[i], *value = next[i];
    if ((value->op == OP_PHI && value->block == phi->block) ||
        !depends_on_change(&(Changes){.search = search, .next = next}, value))
      continue;
    bool is_counter = (value->op == OP_ADD || value->op == OP_SUB) && value->operands[0] == phi &&
                      is_constant(value->operands[1]);
    if (!is_counter || !only_bounds_the_loop(search, phi))
      return TURN_MOVES;
    kind = TURN_COUNTS;
  }
  EACH (clock, search->clocks) {
    if (!is_on_path(search, *clock))
      continue;
    if (!only_bounds_the_loop(search, *clock))
      return TURN_MOVES;
    kind = TURN_COUNTS;
  }
  return kind;
}

// With the same memory and the variables that this turn leaves, can the next take the same path?
static bool can_repeat(const Search *search, const Fact **facts, Value *const *next) {
  const Subject *subject = search->subject;
  const Fact *again = NULL;
  for (const Fact *fact = *facts; fact; fact = fact->next) {
    bool is_outdated = false;
    EACH (phi, search->phis)
      is_outdated |= mentions(fact->key, *phi);
    if (!is_outdated)
      again = with_fact(subject, again, fact->key, fact->value);
  }
  for (size_t i = 0; i < search->phis.count; i++)
    if (!mentions(next[i], search->phis.items[i]))
      again = with_fact(subject, again, search->phis.items[i], next[i]);
  for (unsigned i = 0; i < search->length; i++) {
    const Block *block = search->path[i];
    const Block *taken = i + 1 < search->length ? search->path[i + 1] : search->loop->header;
    if (is_marked(search, block) &&
        !assume(subject, &again, block->condition, block->next[0] == taken))
      return false;
  }
  *facts = again;
  return true;
}

bool is_weak_read(const Value *read) {
  return read->access & ACCESS_MOVABLE_ASM ||
         (read->order == ORDER_WEAK && !(read->access & ACCESS_BYPASSES_L1));
}

// In `while (!a || !b)`, the test of `a` only leads on to the test of `b`.
static bool only_steers(const Search *search, const Value *read) {
  bool is_tested = false, leads_to_exit = false;
  for (unsigned i = 0; i < search->length; i++) {
    const Block *block = search->path[i];
    if (!is_marked(search, block))
      continue;
    bool is_exit =
        !loop_holds(search->loop, block->next[0]) || !loop_holds(search->loop, block->next[1]);
    if (is_exit && mentions(block->condition, read))
      return false;
    leads_to_exit |= is_exit && is_tested;
    is_tested |= mentions(block->condition, read);
  }
  return leads_to_exit && read->op == OP_LOAD;
}

static void add_polls(Search *search, const Fact *facts) {
  Wait *wait = &search->wait;
  bool has_strong = false;
  unsigned tests = 0;
  EACH (read, search->reads)
    has_strong |= is_on_path(search, *read) && !is_weak_read(*read) && !only_steers(search, *read);
  for (unsigned i = 0; i < search->length; i++) {
    bool tests_a_read = false;
    EACH (read, search->reads)
      tests_a_read |=
          is_marked(search, search->path[i]) && mentions(search->path[i]->condition, *read);
    tests += tests_a_read;
  }
  wait->has_lone_test |= tests <= 1;
  EACH (read, search->reads) {
    if (!is_on_path(search, *read))
      continue;
    size_t at = 0;
    while (at < wait->polls.count && wait->polls.items[at].read != *read)
      at++;
    if (at == wait->polls.count)
      PUSH(search->subject->graph->arena, wait->polls, describe_poll(search, facts, *read));
    wait->polls.items[at].is_alone |= !has_strong;
  }
}

static void judge_turn(Search *search, const Fact *facts, const Fact *bindings, size_t position) {
  Value **next = NEW_ARRAY(search->subject->graph->arena, Value *, search->phis.count);
  for (size_t i = 0; i < search->phis.count; i++)
    next[i] = resolve(search->subject, bindings, search->phis.items[i]->operands[position]);
  search->turns++;
  TurnKind kind = judge_variables(search, next);
  if (kind == TURN_MOVES || !can_repeat(search, &facts, next) || memory_moves(search, facts)) {
    search->wait.can_progress = true;
    return;
  }
  search->wait.is_bounded |= kind == TURN_COUNTS;
  search->wait.stale_read = search->earlier_read;
  add_polls(search, facts);
}

// `bindings` has only the phis of this turn, so that what was tested does not hide what was
// changed.
static void search_from(Search *search, Block *block, const Fact *facts, const Fact *bindings) {
  const Subject *subject = search->subject;
  if (search->turns >= MOST_TURNS || search->length == LONGEST_TURN) {
    if (!search->wait.can_progress)
      record_gap(search->subject, GAP_PATHS, search->loop->header->loop_place,
                 "this loop has too many paths to tell whether it waits");
    search->wait.can_progress = true;
    return;
  }
  search->path[search->length++] = block;
  bool is_decisive = is_marked(search, block);
  bool can_skip = block->end == END_BRANCH && !is_decisive &&
                  loop_holds(search->loop, block->post_dominator) && !block->next[0]->is_doomed &&
                  !block->next[1]->is_doomed;
  if (can_skip)
    search_from(search, block->post_dominator, facts, bindings);
  for (unsigned slot = 0; !can_skip && slot < successor_count(block); slot++) {
    Block *next = block->next[slot];
    const Fact *after = facts, *bound = bindings;
    if (!loop_holds(search->loop, next) ||
        (is_decisive && !assume(subject, &after, block->condition, !slot)))
      continue;
    size_t position = position_among_predecessors(block, slot);
    if (next == search->loop->header) {
      judge_turn(search, after, bound, position);
    } else if (next->id > block->id) {
      EACH (phi, next->phis) {
        if (is_header(next) || !is_marked(search, *phi))
          continue;
        after = with_fact(subject, after, *phi, (*phi)->operands[position]);
        bound = with_fact(subject, bound, *phi, (*phi)->operands[position]);
      }
      search_from(search, next, after, bound);
    } else {
      search->turns++;
    }
  }
  search->length--;
}

void find_waits(Subject *subject) {
  EACH (loop, subject->graph->loops) {
    Search search = {.subject = subject, .loop = *loop, .wait.loop = *loop};
    if (!add_exits(&search) ||
        (!search.reads.count && (!search.earlier_read || search.clocks.count)))
      continue;
    add_own_writes(&search);
    if (search.is_opaque)
      continue;
    search_from(&search, (*loop)->header, NULL, NULL);
    Wait *wait = &search.wait;
    if (search.reads.count || wait->can_progress || wait->is_bounded || wait->is_voted)
      wait->stale_read = NULL;
    if (wait->polls.count || wait->stale_read)
      PUSH(subject->graph->arena, subject->waits, *wait);
  }
}

bool refreshes_loads(const Value *instruction) {
  return instruction->op == OP_BARRIER ||
         (instruction->op == OP_FENCE && instruction->scope != SCOPE_THREAD) ||
         (is_access(instruction) && instruction->op != OP_STORE && acquires(instruction->order));
}
