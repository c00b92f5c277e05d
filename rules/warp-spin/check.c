// A wait whose writer is another lane of the same warp, and comes after the loop or beside it.
#include "analyzer/facts/paths.h"
#include "analyzer/facts/samples.h"
#include "rules/rules.h"

typedef struct {
  Subject *subject;
  const Wait *wait;
  const Poll *poll;
  const Lock *lock; // NULL unless the poll takes one.
  Value *writer;
  const WarpSample *sample; // These three are the witness.
  unsigned waiting_lane, writing_lane;
} Spin;

static bool is_exclusive(const Spin *spin) {
  return spin->lock && !spin->lock->is_turnstile;
}

static bool visit_until_release(Walk *walk, Value *instruction, const Fact *facts) {
  (void)facts;
  return !is_release_of(walk->data, instruction);
}

static bool holder_leaves_loop(const Spin *spin) {
  Walk walk = {.subject = spin->subject,
               .visit = visit_until_release,
               .data = (void *)spin->lock,
               .within = spin->wait->loop};
  walk_after(&walk, spin->lock->acquire, holder_facts(spin->subject, spin->lock));
  return walk.reached_end;
}

static bool is_written_inside(const Spin *spin) {
  EACH (write, spin->subject->writes)
    if (*write != spin->poll->read && loop_holds(spin->wait->loop, (*write)->block) &&
        may_alias((*write)->operands[0], spin->poll->read->operands[0]))
      return true;
  return false;
}

// Both sides of a branch that the whole warp takes one way hold its lanes, but never at once.
static bool branch_keeps_them_apart(const Spin *spin) {
  const Subject *subject = spin->subject;
  LaneMask pair = (LaneMask)1 << spin->waiting_lane | (LaneMask)1 << spin->writing_lane;
  const LaneMask *undecided = spin->sample->undecided;
  Block *sides[] = {spin->wait->loop->header, spin->writer->block};
  if (!reaches_forward(subject->graph, sides[0], sides[1]) &&
      (undecided[common_dominator(sides[0], sides[1])->id] & pair) == pair)
    return true;
  const Fact *facts = NULL;
  for (size_t i = 0; i < COUNT_OF(sides); i++) {
    for (const Block *block = sides[i]; block; block = block->dominator) {
      bool holds = false;
      const Block *guard = guard_of(block, &holds);
      if (guard && (undecided[guard->id] & pair) == pair &&
          !assume(subject, &facts, guard->condition, holds))
        return true;
    }
  }
  return false;
}

static bool value_ends_wait(const Spin *spin, const SampledBytes *polled,
                            const SampledBytes *written) {
  const Poll *poll = spin->poll;
  if (!poll->comparand || !has_lane(polled->has_value, spin->waiting_lane) ||
      !has_lane(written->has_value, spin->writing_lane))
    return true;
  bool is_negated = poll->stays->op == OP_NOT;
  const Value *test = is_negated ? poll->stays->operands[0] : poll->stays;
  int64_t sides[] = {written->values[spin->writing_lane], polled->values[spin->waiting_lane]},
          holds = 0;
  if (!poll->read->type.is_signed && poll->read->type.bits == 32)
    sides[0] = (uint32_t)sides[0], sides[1] = (uint32_t)sides[1];
  bool is_swapped = test->operands[0] == poll->comparand;
  compute(test, sides[is_swapped], sides[!is_swapped], &holds);
  return holds == is_negated;
}

static bool has_distinct_addresses(const SampledBytes *footprint) {
  for (unsigned lane = 0; lane < WARP_SIZE; lane++)
    if (has_lane(footprint->lanes, lane) &&
        footprint->addresses[lane] != footprint->addresses[__builtin_ctz(footprint->lanes)])
      return true;
  return false;
}

static bool lanes_meet(const Spin *spin, const SampledBytes *polled, const SampledBytes *written) {
  unsigned waiter = spin->waiting_lane, writer = spin->writing_lane;
  bool writer_waits_too =
      has_lane(polled->lanes, writer) &&
      reaches_forward(spin->subject->graph, spin->wait->loop->header, spin->writer->block);
  bool may_collide = has_lane(polled->anywhere, waiter) &&
                     (same_value(spin->poll->read->operands[0], spin->writer->operands[0]) ||
                      has_distinct_addresses(written));
  if (polled->addresses[waiter] != written->addresses[writer] && !may_collide)
    return false;
  if (is_exclusive(spin) && spin->poll->read->update == UPDATE_OR &&
      has_lane(polled->has_value, waiter) && !(polled->values[waiter] & polled->values[writer]))
    return false;
  if (is_exclusive(spin))
    return true;
  // LaneValues that wait for the same thing leave the loop together.
  bool is_same_word = polled->addresses[waiter] == polled->addresses[writer] ||
                      same_value(spin->poll->read->operands[0], spin->writer->operands[0]);
  if (writer_waits_too && is_same_word && polled->values[waiter] == polled->values[writer])
    return false;
  return value_ends_wait(spin, polled, written);
}

static bool find_witness(Spin *spin) {
  EACH (sample, threads_of(spin->subject)->samples) {
    const SampledBytes *polled = sample->footprints[spin->poll->read->id],
                       *written = sample->footprints[spin->writer->id];
    spend(spin->subject->graph, (size_t)WARP_SIZE * WARP_SIZE);
    spin->sample = sample;
    for (unsigned pair = 0; polled && written && pair < WARP_SIZE * WARP_SIZE; pair++) {
      spin->writing_lane = pair / WARP_SIZE;
      spin->waiting_lane = pair % WARP_SIZE;
      if (spin->waiting_lane == spin->writing_lane ||
          !has_lane(polled->lanes, spin->waiting_lane) ||
          !has_lane(written->lanes, spin->writing_lane) || !lanes_meet(spin, polled, written))
        continue;
      if (!branch_keeps_them_apart(spin))
        return true;
      break;
    }
  }
  return false;
}

static bool constant_keeps_it_waiting(const Spin *spin, const Value *write) {
  bool overwrites =
      write->op == OP_STORE || write->update == UPDATE_EXCHANGE || write->update == UPDATE_CAS;
  if (!overwrites || !is_constant(write->operands[1]) || !spin->poll->stays)
    return false;
  const Fact *facts = with_fact(spin->subject, NULL, spin->poll->read, write->operands[1]);
  return is_number(resolve(spin->subject, facts, spin->poll->stays), 1);
}

static bool may_end_wait(const Spin *spin, Value *write) {
  return write != spin->poll->read && !write->block->is_doomed &&
         may_alias(write->operands[0], spin->poll->read->operands[0]) &&
         !constant_keeps_it_waiting(spin, write);
}

static bool precedes_loop(const Spin *spin, const Value *write) {
  return reaches_forward(spin->subject->graph, write->block, spin->wait->loop->header);
}

static bool is_behind_barrier(const Spin *spin) {
  const Block *header = spin->wait->loop->header;
  for (const Block *block = spin->writer->block; block && block->id > header->id;
       block = block->dominator)
    EACH (instruction, block->instructions)
      if ((*instruction)->op == OP_BARRIER &&
          (block != spin->writer->block || (*instruction)->position < spin->writer->position) &&
          reaches_forward(spin->subject->graph, header, block))
        return true;
  return false;
}

// A flag that could only be set past a barrier would hang on every GPU, so in a program that runs
// it is the next round's, unless no one else can be writing it.
static bool is_the_only_hope(const Spin *spin) {
  if (space_of(spin->subject, spin->poll->read->operands[0]) != SPACE_SHARED)
    return false;
  EACH (write, spin->subject->writes)
    if (*write != spin->writer && may_end_wait(spin, *write) && !is_constant((*write)->operands[1]))
      return false;
  return true;
}

static bool find_writer(Spin *spin) {
  if (spin->lock ? !holder_leaves_loop(spin) : is_written_inside(spin))
    return false;
  EACH (write, spin->subject->writes) {
    spend(spin->subject->graph, WARP_SIZE);
    spin->writer = *write;
    if (loop_holds(spin->wait->loop, (*write)->block))
      continue;
    if (spin->lock ? !is_release_of(spin->lock, *write)
                   : !may_end_wait(spin, *write) || precedes_loop(spin, *write) ||
                         (is_behind_barrier(spin) && !is_the_only_hope(spin)))
      continue;
    if (find_witness(spin))
      return true;
  }
  return false;
}

// The mask of a tile is its lanes' bits, shifted to where the tile starts.
static bool joins_the_two_lanes(const Spin *spin, const Value *instruction) {
  if (instruction->op == OP_BARRIER &&
      (instruction->scope != SCOPE_WARP || !instruction->operand_count))
    return true;
  if (instruction->op != OP_BARRIER && instruction->op != OP_COLLECTIVE)
    return false;
  const Value *mask = instruction->operands[0];
  if (is_constant(mask))
    return has_lane((LaneMask)mask->number, spin->waiting_lane);
  unsigned width = mask->op == OP_SHL && is_constant(mask->operands[0])
                       ? (unsigned)__builtin_popcount((uint32_t)mask->operands[0]->number)
                       : 0;
  return width && spin->waiting_lane / width == spin->writing_lane / width;
}

// The barrier or collective at which the writer waits for the lanes that wait for it.
static const Value *meeting_point(const Spin *spin) {
  const Block *header = spin->wait->loop->header;
  if (spin->lock) {
    EACH (instruction, spin->lock->section)
      if (!loop_holds(spin->wait->loop, (*instruction)->block) &&
          joins_the_two_lanes(spin, *instruction))
        return *instruction;
    return NULL;
  }
  for (const Block *block = spin->writer->block; block && block->id > spin->wait->loop->last->id;
       block = block->dominator)
    EACH (instruction, block->instructions)
      if (joins_the_two_lanes(spin, *instruction) &&
          (block != spin->writer->block || (*instruction)->position < spin->writer->position) &&
          reaches_forward(spin->subject->graph, header, block))
        return *instruction;
  return NULL;
}

static const char *consequence(Check *check, const Value *sync, Severity *severity) {
  unsigned target = check->subject->target;
  *severity = sync || (target && target < FIRST_INDEPENDENT_TARGET) ? SEVERITY_ERROR
              : target                                              ? SEVERITY_NOTE
                                                                    : SEVERITY_WARNING;
  if (sync)
    return "that lane first waits for this one, so the warp deadlocks on every GPU";
  if (!target)
    return "the warp deadlocks before sm_70 (if you never build for those GPUs, say so with "
           "-arch=sm_70 or later)";
  return arena_printf(
      check->arena,
      target < FIRST_INDEPENDENT_TARGET
          ? "the warp deadlocks on sm_%u, the lowest target given by -arch"
          : "this works on sm_%u, the lowest target given by -arch, and deadlocks before sm_70",
      target);
}

static void report_spin(Check *check, const Spin *spin, const Value *sync) {
  const Value *read = spin->poll->read;
  const char *name = quoted_name(check, read),
             *plain_name = name_of(check->arena, read->operands[0]);
  Place loop = spin->wait->loop->header->loop_place;
  Severity severity;
  const char *outcome = consequence(check, sync, &severity);
  Finding *finding = report(
      check, severity, span_for(loop),
      spin->lock ? "this loop waits for lock %s while another lane of the same warp holds it; %s"
                 : "this loop waits for another lane of the same warp to write %s; %s",
      name, outcome);
  unsigned first_thread = spin->sample->warp * WARP_SIZE;
  add_note(check, finding, span_for(read->place), "%s is read here", name);
  if (spin->poll->test)
    add_note(check, finding, span_for(spin->poll->test->end_place),
             "the loop's exit is decided here");
  if (sync)
    add_note(check, finding, span_for(sync->place),
             "this needs the lanes that are still in the loop");
  add_note(check, finding, span_for(spin->writer->place),
           "%s here, outside the loop, by thread %u while thread %u waits (for example)",
           spin->lock ? "it is released" : "it is written", first_thread + spin->writing_lane,
           first_thread + spin->waiting_lane);
  add_site(check, finding, SITE_LOOP, loop, NULL);
  add_site(check, finding, SITE_POLL, read->place, plain_name);
  add_site(check, finding, SITE_WRITER, spin->writer->place, plain_name);
  add_call_notes(check, finding);
  finding->waits_for_lock = spin->lock;
  finding->lock_is_free_at_zero = spin->lock && is_free_at_zero(spin->lock);
  finding->fix = spin->lock ? "let one lane of each warp take the lock, or do the work and the "
                              "release inside the loop and leave it on a flag"
                            : "write before the loop, exchange the value with a shuffle or "
                              "__syncwarp(), or keep all lanes in the loop until a vote ends it";
}

static void check_wait(Check *check, const Wait *wait) {
  EACH (poll, wait->polls) {
    Spin spin = {.subject = check->subject,
                 .wait = wait,
                 .poll = poll,
                 .lock = lock_awaited_by(check->subject, wait, poll->read)};
    if ((spin.lock && spin.lock->wait != wait) || !find_writer(&spin))
      continue;
    const Value *sync = meeting_point(&spin);
    // libcu++'s blocking calls do not compile for targets before sm_70.
    if (sync || !(poll->read->access & ACCESS_LIBRARY_WAIT))
      report_spin(check, &spin, sync);
    return;
  }
}

void check_warp_spin(Check *check) {
  EACH (wait, check->subject->waits)
    if (check->subject->side == SIDE_DEVICE && !wait->is_voted && !wait->is_bounded &&
        !is_in_library_code(wait->loop->header->loop_place))
      check_wait(check, wait);
}
