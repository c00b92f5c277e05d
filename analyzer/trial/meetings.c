// Barriers and warp collectives: what they give, and who fails to come.
#include "analyzer/trial/machine.h"

#include <string.h>

void add_absence(Machine *machine, Absence absence) {
  EACH (known, machine->found->absences)
    if (known->meeting == absence.meeting && known->kind == absence.kind)
      return;
  PUSH(machine->graph->arena, machine->found->absences, absence);
}

// The latest branch on the way to the meeting that sent the two threads different ways.
static const Block *parting_of(const Machine *machine, const Value *meeting, unsigned present,
                               unsigned absent) {
  const Block *latest = NULL;
  Blocks branches = deciding_branches(machine->plan->subject, meeting->block);
  EACH (branch, branches) {
    const Visit *visit = &machine->visits[(*branch)->id];
    for (unsigned slot = 0; slot < 2; slot++)
      if (holds_thread(&visit->took[slot], present) && holds_thread(&visit->took[!slot], absent) &&
          (!latest || visit->entry > machine->visits[latest->id].entry))
        latest = *branch;
  }
  return latest;
}

// The tests of `a || b` share their arm, but a join that the other way can reach is no arm.
static bool leads_to_return(const Machine *machine, const Block *branch, const Value *meeting,
                            unsigned absent) {
  const Block *arm = branch->next[holds_thread(&machine->visits[branch->id].took[1], absent)];
  if ((arm->previous.count > 1 && reaches_forward(machine->graph, meeting->block, arm)) ||
      (branch->loop && branch->loop->header == branch))
    return false;
  EACH (block, machine->graph->blocks)
    if (((*block)->end == END_EXIT || (*block)->returning_call == branch->end_place.frame) &&
        dominates(arm, *block))
      return true;
  return false;
}

// One thread stands for all that are absent. What it does next decides what its absence means.
static void open_absence(Machine *machine, Value *meeting, unsigned present, unsigned absent) {
  EACH (known, machine->open)
    if (known->meeting == meeting)
      return;
  const Block *branch = parting_of(machine, meeting, present, absent);
  const uint8_t *doubts = branch ? machine->visits[branch->id].doubts : NULL;
  uint32_t taint = doubts ? doubts[absent] | doubts[present] | machine->doubts[present] : HIDDEN;
  Absence absence = {meeting,
                     branch && leads_to_return(machine, branch, meeting, absent)
                         ? ABSENT_AFTER_RETURN
                         : ABSENT_ON_OTHER_PATH,
                     branch,
                     {machine->block, present},
                     {machine->block, absent},
                     .rests_on_sizes = branch && machine->visits[branch->id].taint & GUESSED};
  absence.is_settled = !(taint & HIDDEN) && meeting->scope >= SCOPE_BLOCK;
  PUSH(machine->arena, machine->open, absence);
  if (!(taint & HIDDEN) && !machine->threads[absent].debt) {
    machine->threads[absent].debt = machine->open.count;
    machine->threads[absent].has_gone_on = false;
    machine->debtors++;
  }
}

void note_progress(Machine *machine) {
  if (machine->debtors)
    EACH_RUNNING (thread, machine)
      machine->threads[thread].has_gone_on = true;
}

static Absence *take_debt(Machine *machine, Thread *thread) {
  Absence *absence = &machine->open.items[thread->debt - 1];
  thread->debt = 0;
  machine->debtors--;
  return absence;
}

void settle_absences(Machine *machine) {
  for (Thread *thread = machine->threads; thread < machine->threads + machine->size; thread++)
    if (thread->debt && thread->has_gone_on)
      take_debt(machine, thread)->is_settled = true;
  EACH (absence, machine->open)
    if (absence->is_settled)
      add_absence(machine, *absence);
}

static void run_block_barrier(Machine *machine, Value *barrier) {
  bool is_counted = barrier->name || barrier->scope == SCOPE_CLUSTER;
  unsigned present = machine->begin;
  while (!holds_thread(&machine->running, present))
    present++;
  for (unsigned index = machine->size; index--;) {
    Thread *thread = &machine->threads[index];
    bool is_here = holds_thread(&machine->running, index);
    thread->has_ticket |= thread->has_waited || is_counted;
    thread->has_waited = is_counted;
    if (is_here && thread->debt && !is_counted) {
      Absence *absence = take_debt(machine, thread);
      absence->is_settled = true;
      absence->kind =
          absence->meeting->scope >= SCOPE_BLOCK ? ABSENT_AT_OTHER_BARRIER : absence->kind;
    }
    if (is_here || is_counted)
      continue;
    thread->is_lost = true;
    open_absence(machine, barrier, present, index);
  }
  machine->epoch++;
  machine->grid_epoch += barrier->scope == SCOPE_DEVICE;
  machine->last_grid_sync = barrier->scope == SCOPE_DEVICE ? barrier : machine->last_grid_sync;
  if (has_role(machine, barrier, ROLE_NEEDED))
    set_uniform(machine, barrier, data_cell(machine, barrier, machine->now, 0));
}

static unsigned lowest(uint32_t lanes) {
  return (unsigned)__builtin_ctz(lanes);
}

static unsigned source_lane(Machine *machine, const Value *shuffle, unsigned thread) {
  int64_t given = cell_of(column_of(machine, shuffle->operands[3]), thread).number;
  unsigned width = shuffle->operands[3]->op != OP_UNDEFINED && given > 0 && given < WARP_SIZE &&
                           !(given & (given - 1))
                       ? (unsigned)given
                       : WARP_SIZE;
  unsigned argument = (unsigned)cell_of(column_of(machine, shuffle->operands[2]), thread).number;
  unsigned lane = thread % WARP_SIZE, first = lane & ~(width - 1);
  unsigned source = shuffle->number == COLLECTIVE_SHUFFLE        ? first + (argument & (width - 1))
                    : shuffle->number == COLLECTIVE_SHUFFLE_UP   ? lane - argument
                    : shuffle->number == COLLECTIVE_SHUFFLE_DOWN ? lane + argument
                                                                 : lane ^ argument;
  return source - first < width ? source : lane;
}

static bool is_shuffle(const Value *meeting) {
  return meeting->op == OP_COLLECTIVE && meeting->number >= COLLECTIVE_SHUFFLE &&
         meeting->number <= COLLECTIVE_SHUFFLE_XOR;
}

// In a reduction most lanes read beyond the group and discard the result, but not the one that
// collects it.
static void check_source(Machine *machine, Value *shuffle, unsigned thread, uint32_t members) {
  unsigned lane = thread % WARP_SIZE, source = source_lane(machine, shuffle, thread);
  bool is_used = shuffle->number == COLLECTIVE_SHUFFLE ||
                 (shuffle->number != COLLECTIVE_SHUFFLE_UP && lane == lowest(members));
  if (is_used && !(members >> source & 1) && thread - lane + source < machine->size &&
      !cell_of(column_of(machine, shuffle->operands[2]), thread).taint && !machine->doubts[thread])
    add_absence(machine, (Absence){shuffle,
                                   ABSENT_SOURCE,
                                   NULL,
                                   {machine->block, thread},
                                   .absent = {machine->block, thread - lane + source}});
}

// From sm_70 on, lanes on two paths may meet at two instructions of one kind.
static bool pays_debt(Machine *machine, const Value *meeting, unsigned index, uint32_t missing) {
  Thread *thread = &machine->threads[index];
  const Absence *owed = thread->debt ? &machine->open.items[thread->debt - 1] : NULL;
  if (!owed || owed->meeting->scope >= SCOPE_BLOCK)
    return false;
  bool is_match = missing && owed->meeting != meeting && owed->meeting->op == meeting->op &&
                  owed->meeting->number == meeting->number;
  take_debt(machine, thread)->is_settled |= !is_match;
  return is_match;
}

static void check_mask(Machine *machine, Value *meeting, unsigned first) {
  const Value *written = meeting->operand_count ? meeting->operands[0] : NULL;
  if (written && meeting->op == OP_COLLECTIVE && written->op == OP_UNDEFINED)
    return;
  uint32_t here = machine->running.warps[first / WARP_SIZE], missing = 0;
  uint32_t existing =
      machine->size - first < WARP_SIZE ? (1U << (machine->size - first)) - 1 : ALL_LANES;
  bool is_paid = false;
  unsigned present = 0;
  for (uint32_t left = here; left; left &= left - 1) {
    unsigned thread = first + lowest(left);
    Cell mask = written && written->op != OP_UNDEFINED
                    ? cell_of(column_of(machine, written), thread)
                    : (Cell){.number = ALL_LANES};
    if (mask.taint & (DATA | HIDDEN) || machine->doubts[thread] & HIDDEN)
      return;
    uint32_t own = (uint32_t)mask.number & existing & ~here;
    present = own && !missing ? thread : present;
    missing |= own;
    is_paid |= pays_debt(machine, meeting, thread, own);
    bool leaves_caller_out = !((uint32_t)mask.number >> lowest(left) & 1);
    // A fixed mask that all threads use says how many the block has.
    machine->is_misshapen |=
        leaves_caller_out && !machine->knows_shape && !meeting->block->controllers.count;
    if (leaves_caller_out && !(mask.taint & GUESSED))
      add_absence(machine, (Absence){meeting,
                                     ABSENT_CALLER,
                                     NULL,
                                     {machine->block, thread},
                                     .absent = {machine->block, thread}});
    else if (is_shuffle(meeting) && !mask.taint && !own)
      check_source(machine, meeting, thread, (uint32_t)mask.number);
    else if (is_shuffle(meeting) && !mask.taint && !is_paid)
      check_source(machine, meeting, thread, here);
  }
  if (missing && !is_paid)
    open_absence(machine, meeting, present,
                 first + WARP_SIZE - 1 - (unsigned)__builtin_clz(missing));
}

static Cell collective_result(Machine *machine, const Value *meeting, unsigned thread) {
  unsigned first = thread / WARP_SIZE * WARP_SIZE;
  uint32_t here = machine->running.warps[first / WARP_SIZE];
  const Column *values = column_of(machine, meeting->operands[1]);
  Cell own = cell_of(values, thread), result = {.taint = machine->doubts[thread]};
  if (is_shuffle(meeting)) {
    unsigned source = first + source_lane(machine, meeting, thread);
    result = cell_of(values, source < machine->end ? source : thread);
    result.taint |= cell_of(column_of(machine, meeting->operands[2]), thread).taint;
    return result;
  }
  if (meeting->number == COLLECTIVE_ACTIVE_MASK || meeting->number == COLLECTIVE_ELECT) {
    result.number = meeting->number == COLLECTIVE_ELECT ? thread == first + lowest(here) : here;
    return result;
  }
  Cell mask = cell_of(column_of(machine, meeting->operands[0]), thread);
  here &= mask.taint & DATA ? ALL_LANES : (uint32_t)mask.number;
  if (meeting->number == COLLECTIVE_OTHER || meeting->number == COLLECTIVE_VOTE)
    return data_cell(machine, meeting,
                     scrambled(machine->now, meeting->number == COLLECTIVE_VOTE
                                                 ? (uint64_t)first << 32 | here
                                                 : thread),
                     meeting->number == COLLECTIVE_VOTE ? 0 : HIDDEN);
  for (; here; here &= here - 1) {
    Cell other = cell_of(values, first + lowest(here));
    bool is_match = other.number == own.number && other.salt == own.salt;
    other = tested(machine, other);
    result.number |= (int64_t)(meeting->number == COLLECTIVE_MATCH ? is_match : other.number != 0)
                     << lowest(here);
    result.taint |= other.taint;
  }
  return result;
}

void run_meeting(Machine *machine, Value *meeting) {
  bool is_barrier = meeting->op == OP_BARRIER;
  machine->barriers += is_barrier;
  machine->steps_left -= machine->end - machine->begin;
  if (is_barrier && meeting->scope >= SCOPE_BLOCK) {
    run_block_barrier(machine, meeting);
    return;
  }
  for (unsigned first = machine->begin; first < machine->end; first += WARP_SIZE)
    check_mask(machine, meeting, first);
  Cell *results =
      !is_barrier && has_role(machine, meeting, ROLE_NEEDED) ? spread(machine, meeting) : NULL;
  EACH_RUNNING (thread, machine) {
    // The instructions that work on matrices make the whole warp wait.
    if (is_barrier || meeting->number == COLLECTIVE_OTHER)
      machine->threads[thread].synced_at = machine->now;
    if (is_barrier || meeting->number != COLLECTIVE_ACTIVE_MASK)
      machine->threads[thread].met_at = machine->now;
    if (results)
      results[thread] = collective_result(machine, meeting, thread);
  }
}
