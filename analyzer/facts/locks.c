// A lock is known by what it does: an operation whose outcome is tested takes a word, and a later
// write by the winner gives the word back.
#include "analyzer/facts/paths.h"

static bool lists(Values values, const Value *value) {
  EACH (each, values)
    if (*each == value)
      return true;
  return false;
}

bool is_release_of(const Lock *lock, const Value *instruction) {
  return lists(lock->releases, instruction);
}

const Lock *lock_awaited_by(const Subject *subject, const Wait *wait, const Value *read) {
  EACH (lock, subject->locks)
    if (lock->acquire == read ||
        (lock->wait == wait && same_value(lock->acquire->operands[0], read->operands[0])))
      return lock;
  return NULL;
}

bool is_free_at_zero(const Lock *lock) {
  return is_number(lock->free, 0) || lock->is_turnstile ||
         address_root(lock->acquire->operands[0])->op == OP_GLOBAL;
}

// +1 or -1 for an atomic that counts up or down; else 0.
static int direction_of(const Value *write) {
  if (write->op != OP_ATOMIC || write->update < UPDATE_ADD || write->update > UPDATE_DEC)
    return 0;
  const Value *amount = write->operands[1];
  if (write->update == UPDATE_INC || write->update == UPDATE_DEC)
    return write->update == UPDATE_INC ? 1 : -1;
  int sign = is_constant(amount) && (int32_t)amount->number < 0 ? -1 : !is_number(amount, 0);
  return write->update == UPDATE_ADD ? sign : -sign;
}

static bool overwrites(const Value *write) {
  return write->op == OP_STORE || write->update == UPDATE_EXCHANGE || write->update == UPDATE_CAS;
}

static bool is_read_from(const Value *value, Value *address, unsigned depth) {
  if (is_access(value))
    return may_alias(value->operands[0], address);
  EACH_OPERAND (operand, value)
    if (depth && is_read_from(*operand, address, depth - 1))
      return true;
  return false;
}

static bool comes_from_word(const Value *value, const Value *access) {
  enum { DEEPEST = 6 };
  return is_read_from(value, access->operands[0], DEEPEST);
}

static bool agree(const Value *a, const Value *b) {
  return same_value(a, b) ||
         (is_constant(a) && is_constant(b) && (uint32_t)a->number == (uint32_t)b->number);
}

// It waits for a value that it knew before, such as a ticket, and passes the turn on at once.
static bool steps_on(const Value *write) {
  if (write->op != OP_ATOMIC || write->update != UPDATE_CAS)
    return false;
  const Value *expected = without_casts(write->operands[2]),
              *next = without_casts(write->operands[1]);
  return next->op == OP_ADD && !comes_from_word(expected, write) &&
         (without_casts(next->operands[0]) == expected ||
          without_casts(next->operands[1]) == expected);
}

// Whether the write can make the word free again, or pass the turn on.
static bool gives_back(const Lock *lock, Value *write) {
  Value *acquire = lock->acquire, *word = acquire->operands[0];
  if (!is_write(write) || write == acquire || (steps_on(acquire) && steps_on(write)) ||
      !(same_value(write->operands[0], word) ||
        (lock->wait && may_alias(write->operands[0], word))))
    return false;
  const Value *written = write->operands[1];
  if (lock->is_turnstile)
    return direction_of(write) || (overwrites(write) && !agree(written, lock->free));
  if (acquire->update == UPDATE_CAS && comes_from_word(lock->free, acquire)) {
    // A version that is made odd, a count of permits that goes down, or a lock bit that is set.
    Op taken_by = acquire->operands[1]->op;
    bool is_versioned =
        taken_by == OP_ADD && lock->wait && write->update != UPDATE_CAS && direction_of(write) >= 0;
    return is_versioned || (taken_by == OP_SUB && direction_of(write) > 0) ||
           (taken_by == OP_OR && write->update != UPDATE_CAS);
  }
  // The word may be data too, with one value set aside to mean taken.
  if (overwrites(write) && acquire->update == UPDATE_EXCHANGE && lock->wait &&
      !is_constant(written))
    return !agree(written, acquire->operands[1]);
  if (overwrites(write))
    return !agree(written, acquire->operands[1]) &&
           (!is_constant(lock->free) || agree(written, lock->free));
  if (direction_of(acquire))
    return direction_of(write) == -direction_of(acquire);
  return write->update != acquire->update && write->update != UPDATE_OTHER;
}

typedef struct {
  Lock *lock;
  Map listed;
} Section;

static bool visit_section(Walk *walk, Value *instruction, const Fact *facts) {
  (void)facts;
  Section *section = walk->data;
  Arena *arena = walk->subject->graph->arena;
  bool is_release = gives_back(section->lock, instruction);
  void **slot = map_slot(arena, &section->listed, &instruction, sizeof instruction);
  if (!*slot && is_release)
    PUSH(arena, section->lock->releases, instruction);
  else if (!*slot)
    PUSH(arena, section->lock->section, instruction);
  *slot = instruction;
  return !is_release;
}

// An exchange tells only which value means taken. Free is whatever else the word is set to.
static Value *other_value_written(const Subject *subject, const Value *exchange) {
  EACH (write, subject->writes)
    if (overwrites(*write) && is_constant((*write)->operands[1]) &&
        !agree((*write)->operands[1], exchange->operands[1]) &&
        may_alias((*write)->operands[0], exchange->operands[0]) &&
        reaches_forward(subject->graph, exchange->block, (*write)->block))
      return (*write)->operands[1];
  return constant(subject->graph, exchange->type, 0);
}

static Value *free_value(const Subject *subject, const Value *atomic) {
  switch (atomic->update) {
  case UPDATE_CAS:
    return atomic->operands[2];
  case UPDATE_EXCHANGE:
    return other_value_written(subject, atomic);
  case UPDATE_OR:
    return constant(subject->graph, atomic->type, 0);
  case UPDATE_AND:
    return constant(subject->graph, atomic->type, -1);
  default:
    return direction_of(atomic) ? constant(subject->graph, atomic->type, direction_of(atomic) < 0)
                                : NULL;
  }
}

// A turn is the waiter's own: a ticket or a rank. A barrier's goal is the same for all, or is
// worked out from the counter itself.
static Value *own_turn(const Poll *poll) {
  Value *turn = poll->comparand;
  if (!turn || !(turn->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK)) ||
      comes_from_word(turn, poll->read) || poll->stays->op == OP_EQUAL)
    return NULL;
  const Value *test = poll->stays;
  bool ends_when_reached =
      test->op == OP_NOT ? test->operands[0]->op == OP_EQUAL : test->operands[1] == turn;
  return ends_when_reached ? without_casts(turn) : NULL;
}

static const Poll *find_poll(const Subject *subject, const Value *read, const Wait **wait) {
  for (size_t i = subject->waits.count; i--;) {
    EACH (poll, subject->waits.items[i].polls) {
      if (poll->read != read)
        continue;
      *wait = &subject->waits.items[i];
      return poll;
    }
  }
  return NULL;
}

// A CAS that expects what was just read never waits itself. The read before it does.
static const Wait *wait_for_guess(const Subject *subject, const Value *cas) {
  EACH (wait, subject->waits)
    EACH (poll, wait->polls)
      if (wait->loop == cas->block->loop && same_value(poll->read->operands[0], cas->operands[0]))
        return wait;
  return NULL;
}

// In a voted wait the result reaches the exit through a barrier, which the facts do not follow.
static const Poll *turn_behind_vote(const Subject *subject, const Wait *wait, const Poll *poll,
                                    Poll *completed) {
  *completed = *poll;
  EACH (value, subject->graph->values) {
    Value *test = *value;
    if (test->op != OP_EQUAL || test->defined_in < wait->loop->header->id ||
        test->defined_in > wait->loop->last->id)
      continue;
    for (unsigned side = 0; side < 2; side++) {
      if (!comes_from_word(test->operands[side], poll->read) ||
          test->operands[!side]->defined_in >= wait->loop->header->id)
        continue;
      completed->comparand = test->operands[!side];
      completed->stays = negation(subject->graph, test);
      return completed;
    }
  }
  return poll;
}

// A plain read under a lock is of the lock's data, even where a loop waits on it.
static bool is_part_of_a_lock(const Subject *subject, const Value *instruction) {
  EACH (lock, subject->locks)
    if (is_release_of(lock, instruction) ||
        (is_weak_read(instruction) && lists(lock->section, instruction)))
      return true;
  return false;
}

// A waiter that puts its own data into a word, and goes on with no release ahead, fills a slot. A
// write that clears the word in another branch belongs to another attempt.
static bool fills_a_slot(const Subject *subject, const Lock *lock) {
  if (!lock->wait || lock->is_turnstile ||
      (is_constant(lock->acquire->operands[1]) && is_constant(lock->free)))
    return false;
  EACH (release, lock->releases)
    if (reaches_forward(subject->graph, lock->wait->loop->header, (*release)->block))
      return false;
  return true;
}

// Who raises a count and at once waits for it to grow is at a barrier, not waiting for a turn.
static bool has_just_arrived(const Subject *subject, const Lock *lock) {
  const Block *header = lock->wait->loop->header;
  const Value *last = NULL;
  for (size_t i = header->id; !last && i--;) {
    const Block *block = subject->graph->blocks.items[i];
    EACH (instruction, block->instructions)
      if ((is_write(*instruction) || (*instruction)->op == OP_BARRIER) &&
          reaches_forward(subject->graph, block, header))
        last = *instruction;
  }
  return last && direction_of(last) && same_value(last->operands[0], lock->acquire->operands[0]);
}

static void consider(Subject *subject, Value *read) {
  spend(subject->graph, subject->waits.count + subject->locks.count);
  Lock lock = {.acquire = read, .is_turnstile = !is_write(read)};
  Poll completed;
  const Poll *poll = find_poll(subject, read, &lock.wait);
  if (poll && !poll->comparand && lock.wait->is_voted)
    poll = turn_behind_vote(subject, lock.wait, poll, &completed);
  if (!poll && read->update == UPDATE_CAS)
    lock.wait = wait_for_guess(subject, read);
  if (lock.is_turnstile)
    lock.free = poll && !has_just_arrived(subject, &lock) ? own_turn(poll) : NULL;
  else if (poll || read->last_use)
    lock.free = free_value(subject, read);
  // A counter whose old value is tested once is a ticket or a count of arrivals.
  if (!lock.free || (direction_of(read) && !poll) || is_part_of_a_lock(subject, read))
    return;
  Section section = {.lock = &lock};
  Walk walk = {.subject = subject, .visit = visit_section, .data = &section};
  walk_after(&walk, read, holder_facts(subject, &lock));
  // A claim that is only sometimes withdrawn marks work as taken; a try-lock is always given back.
  if (lock.releases.count && (lock.wait || !walk.reached_end) && !fills_a_slot(subject, &lock))
    PUSH(subject->graph->arena, subject->locks, lock);
}

const Fact *holder_facts(const Subject *subject, const Lock *lock) {
  return with_fact(subject, facts_at(subject, lock->acquire->block), lock->acquire, lock->free);
}

void find_locks(Subject *subject) {
  EACH_INSTR (instruction, subject->graph)
    if ((*instruction)->op == OP_ATOMIC || (*instruction)->op == OP_LOAD)
      consider(subject, *instruction);
}
