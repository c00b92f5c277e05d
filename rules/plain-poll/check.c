// A wait that reads with a weak load, or not at all, with nothing on the way round to force a
// reload.
#include "rules/rules.h"

static bool blocks_hoisting(const Check *check, const Value *instruction, Value *address) {
  bool is_compiler_barrier = instruction->op == OP_FENCE && instruction->scope == SCOPE_THREAD;
  // Host and shared memory are coherent, so there the compiler is the only danger.
  bool is_coherent =
      check->subject->side == SIDE_HOST || space_of(check->subject, address) == SPACE_SHARED;
  return refreshes_loads(instruction) || (is_compiler_barrier && is_coherent);
}

static bool has_unfenced_turn(const Check *check, const Loop *loop, const Value *read) {
  enum { REACHED = 1, REACHED_AFTER_READ = 2 };
  const Graph *graph = check->subject->graph;
  unsigned first = loop->header->id;
  unsigned char *state = NEW_ARRAY(graph->arena, unsigned char, loop->last->id - first + 1);
  state[0] = REACHED;
  for (unsigned id = first; id <= loop->last->id; id++) {
    const Block *block = graph->blocks.items[id];
    unsigned char leaving = state[id - first];
    EACH (instruction, block->instructions) {
      if (*instruction == read && leaving)
        leaving |= REACHED_AFTER_READ;
      else if (blocks_hoisting(check, *instruction, read->operands[0]))
        leaving = 0;
    }
    for (unsigned slot = 0; slot < successor_count(block); slot++) {
      const Block *next = block->next[slot];
      if (next == loop->header && leaving & REACHED_AFTER_READ)
        return true;
      // A read in an inner loop reaches that loop's exits by way of its header.
      if (next->id <= id && next != loop->header && leaving & ~state[next->id - first]) {
        state[next->id - first] |= leaving;
        id = next->id - 1;
        break;
      }
      if (next->id > id && loop_holds(loop, next))
        state[next->id - first] |= leaving;
    }
  }
  return false;
}

static bool loop_has(const Check *check, const Wait *wait,
                     bool (*matches)(const Wait *, const Value *)) {
  for (unsigned id = wait->loop->header->id; id <= wait->loop->last->id; id++)
    EACH (instruction, check->subject->graph->blocks.items[id]->instructions)
      if (matches(wait, *instruction))
        return true;
  return false;
}

static bool is_hidden_code(const Wait *wait, const Value *instruction) {
  (void)wait;
  return instruction->op == OP_CALL || instruction->op == OP_UNKNOWN;
}

static bool is_work(const Wait *wait, const Value *instruction) {
  EACH (poll, wait->polls)
    if (poll->read == instruction)
      return false;
  return instruction->op != OP_CLOCK;
}

// A counted loop that does nothing else is a wait with a time-out. One that works ends by itself.
static bool only_spins(const Check *check, const Wait *wait) {
  EACH (phi, wait->loop->header->phis)
    if (!(*phi)->last_use)
      return false;
  return !loop_has(check, wait, is_work);
}

static bool others_can_write(const Check *check, const Value *read) {
  return check->subject->side == SIDE_DEVICE ||
         space_of(check->subject, read->operands[0]) == SPACE_MAPPED;
}

// A store on the way to the loop only sets the word up.
static bool is_written_meanwhile(const Check *check, const Wait *wait, const Value *read) {
  EACH (write, check->subject->writes)
    if (may_alias((*write)->operands[0], read->operands[0]) &&
        ((*write)->op == OP_ATOMIC ||
         !reaches_forward(check->subject->graph, (*write)->block, wait->loop->header)))
      return true;
  return false;
}

static bool is_polled_further_in(const Check *check, const Wait *wait, const Value *read) {
  EACH (inner, check->subject->waits)
    EACH (poll, inner->polls)
      if (poll->read == read && inner != wait && !inner->is_bounded &&
          loop_holds(wait->loop, inner->loop->header))
        return true;
  return false;
}

// It only fetches the pointer through which the flag is read.
static bool leads_to_strong_poll(const Check *check, const Wait *wait, const Value *read) {
  EACH (poll, wait->polls)
    if (!is_weak_read(poll->read) &&
        derived_from(check->subject, read)[poll->read->operands[0]->id])
      return true;
  return false;
}

static bool is_goal_of_strong_poll(const Wait *wait, const Value *read) {
  EACH (poll, wait->polls)
    if (!is_weak_read(poll->read) && poll->comparand && mentions(poll->comparand, read))
      return true;
  return false;
}

// It looks for a place that a CAS then claims, and moves on when that place is taken.
static bool probes_for_claim(const Check *check, const Wait *wait, const Value *read) {
  bool moves_on = false;
  EACH (phi, wait->loop->header->phis)
    moves_on |= mentions(read->operands[0], *phi);
  EACH (write, check->subject->writes)
    if (moves_on && (*write)->update == UPDATE_CAS && loop_holds(wait->loop, (*write)->block) &&
        may_alias(address_root((*write)->operands[0]), address_root(read->operands[0])))
      return true;
  return false;
}

// A weak read beside a strong one, or among several tests in a loop that also gets on by itself, is
// most likely of a setting. It is a poll if something here writes it.
static const Poll *find_weak_poll(const Check *check, const Wait *wait) {
  const Poll *found = NULL;
  EACH (poll, wait->polls) {
    const Value *read = poll->read;
    if (!is_weak_read(read) || read->access & ACCESS_UNTYPED || !others_can_write(check, read) ||
        leads_to_strong_poll(check, wait, read) || is_polled_further_in(check, wait, read) ||
        probes_for_claim(check, wait, read) || !has_unfenced_turn(check, wait->loop, read))
      continue;
    if (is_written_meanwhile(check, wait, read) && !is_goal_of_strong_poll(wait, read))
      return poll;
    // Of a pointer and what it points to, the later read is the flag.
    if (poll->is_alone && (!wait->can_progress || wait->has_lone_test) &&
        (!found || mentions(read->operands[0], found->read)))
      found = poll;
  }
  return found;
}

static const char *kind_of_read(const Value *read) {
  if (read->access & ACCESS_MOVABLE_ASM)
    return "an asm that is not volatile, which the compiler may run just once";
  if (read->access & ACCESS_NON_COHERENT)
    return "a load through the read-only cache, which never sees a later write";
  return "a plain load, which the compiler may take out of the loop";
}

static void add_sites(Check *check, Finding *finding, const Wait *wait, const Value *read) {
  const char *name = name_of(check->arena, read->operands[0]);
  add_site(check, finding, SITE_LOOP, wait->loop->header->loop_place, NULL);
  add_site(check, finding, SITE_POLL, read->place, name);
  add_call_notes(check, finding);
  EACH (write, check->subject->writes)
    if (*write != read && may_alias((*write)->operands[0], read->operands[0]))
      add_site(check, finding, SITE_WRITER, (*write)->place, name);
  EACH (lock, check->subject->locks) {
    if (!same_value(lock->acquire->operands[0], read->operands[0]))
      continue;
    finding->waits_for_lock = true;
    finding->lock_is_free_at_zero = is_free_at_zero(lock);
  }
}

// The other rules follow only signals that are strong. So if the flag is set with a plain store, a
// volatile read alone would end this finding and leave the race.
static bool has_plain_writer(const Check *check, const Value *read) {
  const Subject *subject = check->subject;
  EACH (write, subject->writes)
    if ((*write)->order == ORDER_WEAK && !((*write)->access & ACCESS_BYPASSES_L1) &&
        may_alias((*write)->operands[0], read->operands[0]) &&
        can_end_wait(subject, *write, read) && subject->side == SIDE_DEVICE)
      return true;
  return subject->waiters.has_plain_signal &&
         (subject->side == SIDE_HOST || !is_written(subject, read->operands[0]));
}

static void report_weak_poll(Check *check, const Wait *wait, const Poll *poll) {
  const Value *read = poll->read;
  const char *name = quoted_name(check, read);
  Finding *finding = report(check, SEVERITY_ERROR, span_for(wait->loop->header->loop_place),
                            "this loop waits for %s to change, but reads it with %s; the wait may "
                            "never end, or be dropped",
                            name, kind_of_read(read));
  add_note(check, finding, span_for(read->place), "%s is read here", name);
  if (poll->test)
    add_note(check, finding, span_for(poll->test->end_place), "the loop's exit is decided here");
  add_sites(check, finding, wait, read);
  finding->fix = read->access & ACCESS_MOVABLE_ASM
                     ? "write asm volatile, with ld.volatile, ld.relaxed or ld.acquire"
                 : check->subject->side == SIDE_HOST
                     ? "read it through a pointer to volatile, or with __atomic_load_n"
                     : "read it through a pointer to volatile, or with cuda::atomic_ref's load()";
  if (has_plain_writer(check, read))
    finding->fix =
        arena_printf(check->arena, "%s; the store that ends the wait needs the same", finding->fix);
  else if (!(read->access & ACCESS_MOVABLE_ASM))
    propose_edit(check, (EditIntent){READ_AS_VOLATILE, .place = read->place});
  else if (read->order != ORDER_WEAK)
    propose_edit(check, (EditIntent){MAKE_ASSEMBLY_VOLATILE, .place = read->place});
}

static void report_stale_read(Check *check, const Wait *wait) {
  const char *name = quoted_name(check, wait->stale_read);
  Finding *finding = report(
      check, SEVERITY_ERROR, span_for(wait->loop->header->loop_place),
      "this loop waits on a copy of %s that was read once, before it; once entered, it never ends",
      name);
  add_note(check, finding, span_for(wait->stale_read->place), "%s is read here", name);
  for (unsigned id = wait->loop->header->id; id <= wait->loop->last->id; id++) {
    const Block *block = check->subject->graph->blocks.items[id];
    if (block->end == END_BRANCH && mentions(block->condition, wait->stale_read))
      add_note(check, finding, span_for(block->end_place), "the loop's exit is decided here");
  }
  add_sites(check, finding, wait, wait->stale_read);
  finding->fix = "read it again on each turn, through a pointer to volatile or atomically";
}

void check_plain_poll(Check *check) {
  EACH (wait, check->subject->waits) {
    if (is_in_library_code(wait->loop->header->loop_place) ||
        loop_has(check, wait, is_hidden_code) || (wait->is_bounded && !only_spins(check, wait)))
      continue;
    const Poll *poll = find_weak_poll(check, wait);
    if (poll)
      report_weak_poll(check, wait, poll);
    else if (wait->stale_read && others_can_write(check, wait->stale_read))
      report_stale_read(check, wait);
  }
}
