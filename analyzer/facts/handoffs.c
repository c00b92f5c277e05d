#include "analyzer/facts/handoffs.h"

#include "analyzer/facts/paths.h"
#include "analyzer/facts/samples.h"

static bool is_global(const Subject *subject, const Value *access) {
  return space_of(subject, access->operands[0]) != SPACE_SHARED;
}

static bool is_lock_operation(const Subject *subject, const Value *access) {
  EACH (lock, subject->locks)
    if (lock->acquire == access || is_release_of(lock, access))
      return true;
  return false;
}

static bool is_under_lock(const Subject *subject, const Value *access) {
  EACH (lock, subject->locks)
    EACH (instruction, lock->section)
      if (*instruction == access)
        return true;
  return false;
}

static bool is_poll(const Subject *subject, const Value *read) {
  EACH (wait, subject->waits)
    EACH (poll, wait->polls)
      if (poll->read == read)
        return true;
  return false;
}

static bool follows(const Subject *subject, const Value *first, const Value *second) {
  return first->block == second->block
             ? first->position < second->position
             : reaches_forward(subject->graph, first->block, second->block);
}

// In the same turn, or in a later turn of a loop round both.
static bool may_follow(const Subject *subject, const Value *first, const Value *second) {
  const Loop *loop = first->block->loop;
  while (loop && !loop_holds(loop, second->block))
    loop = loop->parent;
  return loop || follows(subject, first, second);
}

static bool is_for_others(const Subject *subject, const Value *signal);

// Such a signal ends a path, so only the last writes are asked.
static bool announces_with_plain_store(const Subject *subject) {
  enum { LAST_WRITES = 32 };
  EACH (signal, subject->writes) {
    if (subject->writes.items + subject->writes.count - signal > LAST_WRITES)
      continue;
    if ((*signal)->order != ORDER_WEAK || !is_global(subject, *signal) ||
        (*signal)->operands[0]->varies & VARIES_BY_THREAD)
      continue;
    spend(subject->graph, subject->graph->values.count);
    if (signal > subject->writes.items && is_for_others(subject, *signal))
      return true;
  }
  return false;
}

void note_waiter(const Subject *subject, Waiters *waiters) {
  waiters->has_plain_signal |= subject->root->is_kernel && announces_with_plain_store(subject);
  EACH (wait, subject->waits) {
    EACH (poll, wait->polls) {
      Value *word = poll->read->operands[0];
      if (is_weak_read(poll->read) || (subject->side == SIDE_DEVICE && is_written(subject, word)))
        continue;
      if (subject->side == SIDE_HOST && space_of(subject, word) == SPACE_MAPPED)
        waiters->on_host = user_place(poll->read->place).span;
      EACH_INSTR (later, subject->graph) {
        if (!subject->root->is_kernel || (*later)->op != OP_LOAD || !is_global(subject, *later) ||
            may_alias((*later)->operands[0], word) || !follows(subject, poll->read, *later))
          continue;
        waiters->on_device = user_place(poll->read->place).span;
        if (waiters->read_count < COUNT_OF(waiters->reads))
          waiters->reads[waiters->read_count++] = user_place((*later)->place).span;
      }
    }
  }
}

bool counts_arrivals(const Subject *subject, const Value *atomic) {
  if (atomic->op != OP_ATOMIC || atomic->update < UPDATE_ADD || atomic->update > UPDATE_DEC ||
      !is_write(atomic))
    return false;
  const bool *is_derived = derived_from(subject, atomic);
  bool is_compared = false;
  EACH (block, subject->graph->blocks) {
    EACH (each, (*block)->instructions)
      if (is_access(*each) && is_derived[(*each)->operands[0]->id])
        return false;
    is_compared |= (*block)->end == END_BRANCH && is_derived[(*block)->condition->id];
  }
  EACH (value, subject->graph->values)
    if (is_compared && (*value)->op == OP_EQUAL && mentions(*value, atomic) &&
        (atomic->update == UPDATE_SUB || atomic->update == UPDATE_DEC ||
         !is_number((*value)->operands[1], 0) || (int32_t)atomic->operands[1]->number < 0))
      return true;
  // The count may reach its test through a shared variable or a shuffle.
  EACH (value, subject->graph->values)
    if (is_compared && (*value)->op == OP_EQUAL && !is_number((*value)->operands[1], 0) &&
        is_derived[(*value)->id])
      return true;
  return false;
}

bool can_end_wait(const Subject *subject, const Value *signal, const Value *read) {
  EACH (wait, subject->waits) {
    EACH (poll, wait->polls) {
      if (poll->read != read || !poll->stays || !is_constant(signal->operands[1]) ||
          (signal->op != OP_STORE && signal->update != UPDATE_EXCHANGE))
        continue;
      const Fact *facts = with_fact(subject, NULL, poll->read, signal->operands[1]);
      return !is_number(resolve(subject, facts, poll->stays), 1);
    }
  }
  return true;
}

static Scope distance_of(const WarpSample *a, const SampledBytes *first, const WarpSample *b,
                         const SampledBytes *second) {
  for (unsigned i = 0; first && second && i < WARP_SIZE; i++)
    for (unsigned j = 0; has_lane(first->lanes, i) && j < WARP_SIZE; j++)
      if (has_lane(second->lanes, j) && (a != b || i != j) &&
          (first->addresses[i] == second->addresses[j] || first->anywhere || second->anywhere))
        return a->block != b->block ? SCOPE_DEVICE : SCOPE_BLOCK;
  return SCOPE_THREAD;
}

// The widest between a thread that signals and one that sees it.
static Scope distance_between(Subject *subject, const Value *signal, const Value *observer) {
  const Threads *threads = threads_of(subject);
  Scope widest = SCOPE_THREAD;
  spend(subject->graph, threads->samples.count * threads->samples.count);
  EACH (a, threads->samples) {
    EACH (b, threads->samples) {
      if (a->world != b->world || widest == SCOPE_DEVICE)
        continue;
      Scope distance = distance_of(a, a->footprints[signal->id], b, b->footprints[observer->id]);
      widest = distance > widest ? distance : widest;
    }
  }
  // Counters for each tile are shared by blocks that the samples miss.
  // So is the flag of a tile that was drawn at run time, which another's wait looks back at.
  bool may_be_unsampled =
      !has_one_block(subject->shape) &&
      (signal == observer
           ? !(signal->operands[0]->varies & VARIES_BY_THREAD)
           : is_poll(subject, observer) && signal->operands[0]->varies & VARIES_BY_BLOCK &&
                 (!same_value(signal->operands[0], observer->operands[0]) ||
                  !(may_follow(subject, signal, observer) || follows(subject, observer, signal))));
  return may_be_unsampled && widest == SCOPE_THREAD ? SCOPE_DEVICE : widest;
}

static bool is_word_of(const Value *access, const Value *signal) {
  return same_value(access->operands[0], signal->operands[0]);
}

static bool reads_from(const Subject *subject, const Value *instruction, const Value *data) {
  Value *address = data->operands[0];
  // What is read for the message of a trap is not handed over.
  if (instruction->block->is_doomed)
    return false;
  for (unsigned i = LAUNCH_ARGUMENTS;
       instruction->op == OP_LAUNCH && i < instruction->operand_count; i++)
    if (instruction->operands[i]->type.kind == TYPE_POINTER &&
        may_alias(instruction->operands[i], address))
      return true;
  if (!is_access(instruction) || instruction->op == OP_STORE || instruction == data ||
      (instruction->op == OP_ATOMIC && is_write(instruction) && data->op == OP_ATOMIC))
    return false;
  // A thread that reads back its own cell needs no hand-off.
  bool is_own = same_value(instruction->operands[0], address) &&
                (address->varies & VARIES_BY_BLOCK ||
                 (address->varies & VARIES_BY_THREAD && follows(subject, data, instruction))) &&
                data->op != OP_ATOMIC && !instruction->block->loop;
  return !is_own && may_alias(instruction->operands[0], address);
}

static bool is_decided_by(const Subject *subject, const bool *is_derived, const Block *block) {
  Blocks branches = deciding_branches(subject, block);
  EACH (branch, branches)
    if (is_derived[(*branch)->condition->id])
      return true;
  return false;
}

bool is_set_by_last(const Subject *subject, const Value *arrival, const Value *read) {
  const bool *is_derived = derived_from(subject, arrival);
  EACH (write, subject->writes)
    if (may_alias((*write)->operands[0], read->operands[0]) &&
        is_decided_by(subject, is_derived, (*write)->block))
      return true;
  return false;
}

// A count that is raised atomically, and watched through strong reads, is a signal itself.
static bool tests_a_count(const Subject *subject, const Value *read, const Value *data) {
  EACH (block, subject->graph->blocks)
    if (data->op == OP_ATOMIC && is_access(read) && !is_weak_read(read) &&
        (*block)->end == END_BRANCH && mentions((*block)->condition, read))
      return true;
  return false;
}

// A count tells only the last to arrive, unless that one then ends a wait.
static Value *find_reader(const Subject *subject, const Handoff *handoff) {
  const Value *observer = handoff->observer;
  const bool *is_derived = is_poll(subject, observer) ? NULL : derived_from(subject, observer);
  EACH_INSTR (each, subject->graph) {
    if (!reads_from(subject, *each, handoff->data) ||
        tests_a_count(subject, *each, handoff->data) || is_poll(subject, *each) ||
        (is_access(*each) && is_word_of(*each, handoff->signal)) ||
        !follows(subject, observer, *each))
      continue;
    if (is_derived ? is_decided_by(subject, is_derived, (*each)->block) : is_access(*each))
      return *each;
    EACH (wait, subject->waits)
      if (is_derived && is_access(*each) && wait->polls.count &&
          is_set_by_last(subject, observer, wait->polls.items->read) &&
          follows(subject, wait->polls.items->read, *each))
        return *each;
  }
  return NULL;
}

// Looks for a path to `goal` that meets nothing which orders it.
typedef struct {
  const Value *goal;
  Scope fence, barrier; // One is SCOPE_THREAD.
  bool is_for_reader, is_open;
  const Value *narrow_fence;
} OpenPath;

static bool visit_gap(Walk *walk, Value *instruction, const Fact *facts) {
  (void)facts;
  OpenPath *gap = walk->data;
  bool has_direction =
      gap->is_for_reader ? acquires(instruction->order) : releases(instruction->order);
  bool is_fence = has_direction && instruction->scope != SCOPE_THREAD &&
                  (instruction->op == OP_FENCE || instruction == gap->goal);
  if (gap->is_open || instruction->op == OP_UNKNOWN || instruction->op == OP_CALL)
    return false;
  if (gap->barrier
          ? (instruction->op == OP_BARRIER && instruction->scope >= gap->barrier) ||
                (instruction->op == OP_COLLECTIVE && gap->barrier == SCOPE_WARP &&
                 instruction->number != COLLECTIVE_ACTIVE_MASK)
          : (is_fence || instruction->op == OP_BARRIER) && instruction->scope >= gap->fence)
    return false;
  gap->narrow_fence = is_fence ? instruction : gap->narrow_fence;
  gap->is_open = instruction == gap->goal;
  return !gap->is_open;
}

static bool has_gap(const Subject *subject, const Value *from, OpenPath *gap, bool is_one_thread) {
  Walk walk = {.subject = subject, .visit = visit_gap, .data = gap, .changes_thread = true};
  walk_after(&walk, from, is_one_thread ? facts_at(subject, from->block) : NULL);
  return gap->is_open;
}

static LaneMask lanes_running(const WarpSample *sample, const Value *access) {
  return sample->footprints[access->id] ? sample->footprints[access->id]->lanes : 0;
}

// The group for which a thread signals: SCOPE_THREAD if each writer signals for itself.
static Scope find_followers(Subject *subject, const Handoff *handoff) {
  Scope followers = SCOPE_THREAD;
  EACH (sample, threads_of(subject)->samples) {
    LaneMask leaders = lanes_running(sample, handoff->signal);
    if (!(lanes_running(sample, handoff->data) & ~leaders))
      continue;
    EACH (other, threads_of(subject)->samples)
      if (!leaders && other->world == sample->world && other->block == sample->block &&
          lanes_running(other, handoff->signal))
        return SCOPE_BLOCK;
    followers = leaders && !subject->is_always_lockstep ? SCOPE_WARP : followers;
  }
  return followers;
}

static bool diagnose(Subject *subject, Handoff *handoff) {
  Scope followers = subject->root->is_kernel ? find_followers(subject, handoff) : SCOPE_THREAD;
  OpenPath fence = {handoff->signal, .fence = handoff->scope};
  OpenPath barrier = {handoff->signal, .barrier = followers};
  if (has_gap(subject, handoff->data, &fence, true)) {
    handoff->fault = fence.narrow_fence ? HANDOFF_HAS_NARROW_FENCE : HANDOFF_LACKS_FENCE;
    handoff->narrow_fence = fence.narrow_fence;
    return true;
  }
  handoff->fault = HANDOFF_LACKS_BARRIER;
  if (followers && has_gap(subject, handoff->data, &barrier, false))
    return true;
  handoff->fault = HANDOFF_LACKS_READER_FENCE;
  OpenPath reading = {handoff->reader, .fence = handoff->scope, .is_for_reader = true};
  return handoff->reader && handoff->reader->op == OP_LOAD && is_weak_read(handoff->reader) &&
         !acquires(handoff->observer->order) && has_gap(subject, handoff->observer, &reading, true);
}

static bool have_one_index(const Value *a, const Value *b) {
  a = a->operands[0]->op == OP_FIELD ? a->operands[0]->operands[0] : a->operands[0];
  b = b->operands[0]->op == OP_FIELD ? b->operands[0]->operands[0] : b->operands[0];
  return is_address_step(a) && is_address_step(b) && !is_constant(a->operands[1]) &&
         same_value(a->operands[1], b->operands[1]);
}

// A slot's flag is set, and only then its data, which a waiter reads from the slot that it polled.
static bool is_announced_early(const Subject *subject, const Handoff *handoff) {
  if (!handoff->reader || !is_access(handoff->reader) || !is_poll(subject, handoff->observer) ||
      !have_one_index(handoff->data, handoff->signal) ||
      !have_one_index(handoff->reader, handoff->observer) ||
      have_one_index(handoff->signal, handoff->observer))
    return false;
  EACH (write, subject->writes)
    if (is_word_of(*write, handoff->signal) &&
        (follows(subject, handoff->data, *write) ||
         (*write != handoff->signal && follows(subject, handoff->signal, *write))))
      return false;
  return follows(subject, handoff->signal, handoff->data);
}

// A word that is stored atomically, and awaited, vouches for itself.
static bool is_awaited_itself(const Subject *subject, const Value *write, const Value *observer) {
  EACH (wait, subject->waits)
    EACH (poll, wait->polls)
      if (write->order != ORDER_WEAK && !(write->access & ACCESS_VOLATILE) &&
          (is_word_of(poll->read, write) ||
           (poll->read != observer && wait->polls.count > 1 &&
            may_alias(poll->read->operands[0], write->operands[0]))))
        return true;
  return false;
}

// Keeps the gravest fault over the data that precedes the signal.
static void judge_data(Subject *subject, Handoff candidate, Handoff *worst) {
  EACH (write, subject->writes) {
    candidate.data = *write;
    if (*write == candidate.signal ||
        (candidate.since && !follows(subject, candidate.since, *write)) ||
        !is_global(subject, *write) || !has_known_origin((*write)->operands[0]) ||
        is_word_of(*write, candidate.signal) || is_lock_operation(subject, *write) ||
        is_under_lock(subject, *write) || is_awaited_itself(subject, *write, candidate.observer) ||
        is_poll(subject, *write) || ((*write)->op == OP_ATOMIC && (*write)->last_use))
      continue;
    bool is_before = candidate.observer ? may_follow(subject, *write, candidate.signal)
                                        : follows(subject, *write, candidate.signal);
    if (!is_before && !have_one_index(*write, candidate.signal))
      continue;
    candidate.reader = candidate.observer ? find_reader(subject, &candidate) : NULL;
    candidate.fault = HANDOFF_COMES_EARLY;
    if ((is_before ? (candidate.reader || !candidate.observer) && diagnose(subject, &candidate)
                   : is_announced_early(subject, &candidate)) &&
        (!worst->signal || candidate.fault < worst->fault ||
         (candidate.fault == worst->fault && worst->data->op == OP_ATOMIC)))
      *worst = candidate;
  }
}

bool gives_lock_to(const Subject *subject, const Value *write, const Value *acquire) {
  return write->order != ORDER_WEAK && is_poll(subject, acquire) &&
         same_value(write->operands[0], acquire->operands[0]) &&
         !is_lock_operation(subject, write) && !follows(subject, write, acquire) &&
         !follows(subject, acquire, write);
}

static bool reports_timeout(const Subject *subject, const Value *signal) {
  EACH_INSTR (each, subject->graph)
    if ((*each)->op == OP_CLOCK &&
        is_decided_by(subject, derived_from(subject, *each), signal->block))
      return true;
  return false;
}

// A thread that looks at the cell which it alone sets learns nothing of others.
static bool is_own_mark(const Value *read, const Value *signal) {
  return is_word_of(read, signal) && signal->op == OP_STORE &&
         signal->operands[0]->varies & VARIES_BY_THREAD &&
         !(signal->operands[0]->varies & VARIES_WITH_REPEATS);
}

static bool observes(const Subject *subject, const Value *read, const Value *signal) {
  if (read == signal)
    return counts_arrivals(subject, signal);
  // With no kernel to say which threads share it, a volatile cell may be just a warp's scratch.
  if (!subject->root->is_kernel && read->access & ACCESS_VOLATILE && !is_poll(subject, read))
    return false;
  return is_access(read) && read->op != OP_STORE && !is_weak_read(read) &&
         (is_poll(subject, read) ||
          (read->last_use && !is_write(read) && !is_own_mark(read, signal))) &&
         (!is_lock_operation(subject, read) || gives_lock_to(subject, signal, read)) &&
         may_alias(read->operands[0], signal->operands[0]) && can_end_wait(subject, signal, read);
}

static bool passes_on(Subject *subject, Handoff handoff, const Value *later) {
  const Value *observer = handoff.observer;
  const Loop *loop = observer->block->loop;
  while (loop && loop->parent)
    loop = loop->parent;
  if (!observes(subject, observer, handoff.signal) ||
      !(follows(subject, observer, later) || (loop && loop_holds(loop, later->block))))
    return false;
  return handoff.data == handoff.signal || !is_write(handoff.data) || !diagnose(subject, &handoff);
}

bool has_sound_handoff(Subject *subject, Value *earlier, const Value *later, Scope distance) {
  EACH (signal, subject->writes) {
    if ((*signal)->order == ORDER_WEAK ||
        (*signal != earlier && !follows(subject, earlier, *signal)))
      continue;
    spend(subject->graph, subject->graph->values.count);
    EACH_INSTR (read, subject->graph)
      if (passes_on(subject,
                    (Handoff){.data = earlier,
                              .signal = *signal,
                              .observer = *read,
                              .scope = distance > SCOPE_BLOCK ? distance : SCOPE_BLOCK},
                    later))
        return true;
  }
  return false;
}

// A word that the kernel sets last and never reads is taken for the flag that someone else awaits.
static bool is_for_others(const Subject *subject, const Value *signal) {
  if (signal->operands[0]->varies & VARIES_BY_THREAD ||
      address_root(signal->operands[0])->op == OP_LOAD)
    return false;
  EACH_INSTR (each, subject->graph)
    if (*each != signal && is_access(*each) && is_global(subject, *each) &&
        (is_write(*each) ? follows(subject, signal, *each) && !(*each)->block->loop
                         : may_alias((*each)->operands[0], signal->operands[0])))
      return false;
  return subject->root->is_kernel && !signal->last_use;
}

static Handoff judge_signal(Subject *subject, Value *signal, const Value *since) {
  Handoff worst = {0};
  spend(subject->graph, subject->graph->values.count);
  EACH_INSTR (read, subject->graph) {
    Scope scope = !observes(subject, *read, signal) ? SCOPE_THREAD
                  : subject->root->is_kernel        ? distance_between(subject, signal, *read)
                                                    : SCOPE_BLOCK;
    if (scope)
      judge_data(subject,
                 (Handoff){.signal = signal, .since = since, .observer = *read, .scope = scope},
                 &worst);
  }
  Waiters waiters = subject->waiters;
  if ((waiters.on_host || waiters.on_device) && is_for_others(subject, signal))
    judge_data(subject,
               (Handoff){.signal = signal,
                         .since = since,
                         .waiter = waiters.on_host ? waiters.on_host : waiters.on_device,
                         .scope = waiters.on_host ? SCOPE_SYSTEM : SCOPE_DEVICE},
               &worst);
  return worst;
}

Handoffs find_faulty_handoffs(Subject *subject) {
  Handoffs faulty = {0};
  EACH (signal, subject->writes) {
    if (subject->side != SIDE_DEVICE || (*signal)->order == ORDER_WEAK ||
        !is_global(subject, *signal) || is_lock_operation(subject, *signal) ||
        is_poll(subject, *signal) || is_in_library_code((*signal)->place) ||
        !has_known_origin((*signal)->operands[0]))
      continue;
    Handoff handoff = judge_signal(subject, *signal, NULL);
    // A fence before the first signal serves the later ones too, but not for later data.
    EACH (earlier, faulty)
      if (handoff.signal && earlier->data == handoff.data && earlier->fault == handoff.fault &&
          follows(subject, earlier->signal, handoff.signal))
        handoff = judge_signal(subject, *signal, earlier->signal);
    if (handoff.signal && !reports_timeout(subject, *signal))
      PUSH(subject->graph->arena, faulty, handoff);
  }
  return faulty;
}
