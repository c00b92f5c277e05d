// Barriers and warp collectives: what they give, and who fails to come.
#include "analyzer/trial/run.h"

#include <string.h>

void add_absence(TrialRun *run, Absence absence) {
  EACH (known, run->found->absences)
    if (known->sync == absence.sync && known->kind == absence.kind)
      return;
  PUSH(run->graph->arena, run->found->absences, absence);
}

// The latest branch on the way to the sync that sent the two threads different ways.
static const Block *parting_of(const TrialRun *run, const Value *sync, unsigned present,
                               unsigned absent) {
  const Block *latest = NULL;
  Blocks branches = deciding_branches(run->plan->subject, sync->block);
  EACH (branch, branches) {
    const Visit *visit = &run->visits[(*branch)->id];
    for (unsigned slot = 0; slot < 2; slot++)
      if (holds_thread(&visit->took[slot], present) && holds_thread(&visit->took[!slot], absent) &&
          (!latest || visit->entry > run->visits[latest->id].entry))
        latest = *branch;
  }
  return latest;
}

// The tests of `a || b` share their arm, but a join that the other way can reach is no arm.
static bool leads_to_return(const TrialRun *run, const Block *branch, const Value *sync,
                            unsigned absent) {
  const Block *arm = branch->next[holds_thread(&run->visits[branch->id].took[1], absent)];
  if ((arm->previous.count > 1 && reaches_forward(run->graph, sync->block, arm)) ||
      (branch->loop && branch->loop->header == branch))
    return false;
  EACH (block, run->graph->blocks)
    if (((*block)->end == END_EXIT || (*block)->returning_call == branch->end_place.frame) &&
        dominates(arm, *block))
      return true;
  return false;
}

// One thread stands for all that are absent. What it does next decides what its absence means.
static void begin_absence(TrialRun *run, Value *sync, unsigned present, unsigned absent) {
  EACH (known, run->open)
    if (known->sync == sync)
      return;
  const Block *branch = parting_of(run, sync, present, absent);
  const uint8_t *path_taint = branch ? run->visits[branch->id].path_taint : NULL;
  uint32_t taint =
      path_taint ? path_taint[absent] | path_taint[present] | run->path_taint[present] : HIDDEN;
  Absence absence = {sync,
                     branch && leads_to_return(run, branch, sync, absent) ? ABSENT_AFTER_RETURN
                                                                          : ABSENT_ON_OTHER_PATH,
                     branch,
                     {run->block, present},
                     {run->block, absent},
                     .rests_on_sizes = branch && run->visits[branch->id].taint & GUESSED};
  absence.is_certain = run->knows_shape && !taint;
  absence.is_settled = !(taint & HIDDEN) && sync->scope >= SCOPE_BLOCK;
  if (taint & HIDDEN)
    give_up(run, GAP_BRANCH, sync->place,
            "which threads come here rests on a value that is not followed");
  PUSH(run->arena, run->open, absence);
  if (!(taint & HIDDEN) && !run->threads[absent].open_absence) {
    run->threads[absent].open_absence = run->open.count;
    run->threads[absent].has_gone_on = false;
    run->absentees++;
  }
}

void note_progress(TrialRun *run) {
  if (run->absentees)
    EACH_RUNNING (thread, run)
      run->threads[thread].has_gone_on = true;
}

static Absence *take_absence(TrialRun *run, TrialThread *thread) {
  Absence *absence = &run->open.items[thread->open_absence - 1];
  thread->open_absence = 0;
  run->absentees--;
  return absence;
}

void settle_absences(TrialRun *run) {
  for (TrialThread *thread = run->threads; thread < run->threads + run->size; thread++)
    if (thread->open_absence && thread->has_gone_on)
      take_absence(run, thread)->is_settled = true;
  EACH (absence, run->open)
    if (absence->is_settled)
      add_absence(run, *absence);
}

static unsigned lowest(uint32_t lanes) {
  return (unsigned)__builtin_ctz(lanes);
}

static void run_counted_barrier(TrialRun *run, const Value *barrier) {
  const Value *count = barrier->operands[BARRIER_COUNT];
  const Column *numbers = column_of(run, barrier->operands[BARRIER_NUMBER]);
  for (unsigned warp = 0; warp < run->warps; warp++) {
    if (!run->running.warps[warp])
      continue;
    unsigned thread = warp * WARP_SIZE + lowest(run->running.warps[warp]);
    Cell number = cell_of(numbers, thread);
    Cell expected = count->op == OP_UNDEFINED ? (Cell){.number = (int64_t)run->warps * WARP_SIZE}
                                              : cell_of(column_of(run, count), thread);
    bool suits_any_shape = !run->plan->splits_roles && !is_constant(count);
    if (number.taint || expected.taint || run->path_taint[thread] & (CHOSEN | HIDDEN) ||
        (!run->knows_shape && !suits_any_shape &&
         (run->plan->splits_roles || expected.number != run->size)))
      lose_order(run, barrier->place);
    else
      emit_counted_barrier(run, barrier, warp, (unsigned)number.number, (unsigned)expected.number);
  }
  unsigned learning = 0;
  for (unsigned warp = 0; warp < run->warps; warp++)
    learning |= run->learning[warp];
  if (learning || barrier->scope == SCOPE_CLUSTER)
    note_learning(run, learning);
}

static void run_block_barrier(TrialRun *run, Value *barrier) {
  unsigned present = run->begin;
  while (!holds_thread(&run->running, present))
    present++;
  for (unsigned index = run->size; index--;) {
    TrialThread *thread = &run->threads[index];
    if (!holds_thread(&run->running, index)) {
      thread->is_lost = true;
      begin_absence(run, barrier, present, index);
    } else if (thread->open_absence) {
      Absence *absence = take_absence(run, thread);
      absence->is_settled = true;
      absence->kind = absence->sync->scope >= SCOPE_BLOCK ? ABSENT_AT_OTHER_BARRIER : absence->kind;
    }
  }
  if (run->path_taint[present] & HIDDEN)
    give_up(run, GAP_BRANCH, barrier->place,
            "which threads come here rests on a value that is not followed");
  emit_block_barrier(run);
  for (unsigned warp = 0; warp < run->warps; warp++)
    run->learning[warp] &= EVER_WAITED;
  // Which blocks form a cluster is not known.
  if (barrier->scope == SCOPE_CLUSTER)
    note_learning(run, 0);
  if (barrier->scope != SCOPE_DEVICE)
    return;
  run->has_arrived_at_grid = barrier->number == BARRIER_ARRIVE;
  run->grid_epoch += !run->has_arrived_at_grid;
  run->last_grid_sync = barrier;
}

static unsigned source_lane(TrialRun *run, const Value *shuffle, unsigned thread) {
  int64_t given = cell_of(column_of(run, shuffle->operands[3]), thread).number;
  unsigned width = shuffle->operands[3]->op != OP_UNDEFINED && given > 0 && given < WARP_SIZE &&
                           !(given & (given - 1))
                       ? (unsigned)given
                       : WARP_SIZE;
  unsigned argument = (unsigned)cell_of(column_of(run, shuffle->operands[2]), thread).number;
  unsigned lane = thread % WARP_SIZE, first = lane & ~(width - 1);
  unsigned source = shuffle->number == COLLECTIVE_SHUFFLE        ? first + (argument & (width - 1))
                    : shuffle->number == COLLECTIVE_SHUFFLE_UP   ? lane - argument
                    : shuffle->number == COLLECTIVE_SHUFFLE_DOWN ? lane + argument
                                                                 : lane ^ argument;
  return source - first < width ? source : lane;
}

static bool is_shuffle(const Value *sync) {
  return sync->op == OP_COLLECTIVE && sync->number >= COLLECTIVE_SHUFFLE &&
         sync->number <= COLLECTIVE_SHUFFLE_XOR;
}

// In a reduction most lanes read beyond the group and discard the result, but not the one that
// collects it.
static void check_source(TrialRun *run, Value *shuffle, unsigned thread, uint32_t members) {
  unsigned lane = thread % WARP_SIZE, source = source_lane(run, shuffle, thread);
  bool is_used = shuffle->number == COLLECTIVE_SHUFFLE ||
                 (shuffle->number != COLLECTIVE_SHUFFLE_UP && lane == lowest(members));
  if (!is_used || members >> source & 1 || thread - lane + source >= run->size)
    return;
  unsigned absent = thread - lane + source;
  const Block *branch =
      run->path_taint[thread] == GUESSED ? parting_of(run, shuffle, thread, absent) : NULL;
  // Those who leave early, or end a loop early, may count on a size that is round.
  bool is_bounds_check =
      branch && !ends_its_loop(branch) && !leads_to_return(run, branch, shuffle, absent);
  if (cell_of(column_of(run, shuffle->operands[2]), thread).taint ||
      (run->path_taint[thread] && !is_bounds_check))
    give_up(run, GAP_DATA, shuffle->place,
            "for some sizes or data, this reads a lane that takes no part");
  else
    add_absence(run, (Absence){shuffle,
                               ABSENT_SOURCE,
                               branch,
                               {run->block, thread},
                               .absent = {run->block, absent},
                               .rests_on_sizes = is_bounds_check,
                               .is_certain = run->knows_shape && !is_bounds_check});
}

// From sm_70 on, lanes on two paths may meet at two instructions of one kind.
static bool makes_up_absence(TrialRun *run, const Value *sync, unsigned index, uint32_t missing) {
  TrialThread *thread = &run->threads[index];
  const Absence *owed = thread->open_absence ? &run->open.items[thread->open_absence - 1] : NULL;
  if (!owed || owed->sync->scope >= SCOPE_BLOCK)
    return false;
  bool is_match = missing && owed->sync != sync && owed->sync->op == sync->op &&
                  owed->sync->number == sync->number;
  take_absence(run, thread)->is_settled |= !is_match;
  return is_match;
}

static void check_mask(TrialRun *run, Value *sync, unsigned first) {
  const Value *written = sync->operand_count ? sync->operands[0] : NULL;
  if (written && sync->op == OP_COLLECTIVE && written->op == OP_UNDEFINED)
    return;
  uint32_t here = run->running.warps[first / WARP_SIZE], missing = 0;
  uint32_t existing = lanes_of_warp(run, first / WARP_SIZE);
  bool is_paid = false;
  unsigned present = 0;
  for (uint32_t left = here; left; left &= left - 1) {
    unsigned thread = first + lowest(left);
    Cell mask = written && written->op != OP_UNDEFINED ? cell_of(column_of(run, written), thread)
                                                       : (Cell){.number = ALL_LANES};
    if (mask.taint & (DATA | HIDDEN) || run->path_taint[thread] & HIDDEN) {
      give_up(
          run, GAP_BRANCH, sync->place,
          "which lanes come here, or which the mask names, rests on a value that is not followed");
      return;
    }
    uint32_t own = (uint32_t)mask.number & existing & ~here;
    present = own && !missing ? thread : present;
    missing |= own;
    is_paid |= makes_up_absence(run, sync, thread, own);
    bool leaves_caller_out = !((uint32_t)mask.number >> lowest(left) & 1);
    // A fixed mask that all threads use says how many the block has.
    run->is_misshapen |= leaves_caller_out && !run->knows_shape && !sync->block->controllers.count;
    if (leaves_caller_out && !(mask.taint & GUESSED))
      add_absence(run, (Absence){sync,
                                 ABSENT_CALLER,
                                 NULL,
                                 {run->block, thread},
                                 .absent = {run->block, thread},
                                 .is_certain = !mask.taint});
    else if (is_shuffle(sync) && !mask.taint && !own)
      check_source(run, sync, thread, (uint32_t)mask.number);
    else if (is_shuffle(sync) && !mask.taint && !is_paid)
      check_source(run, sync, thread, here);
  }
  if (missing && !is_paid)
    begin_absence(run, sync, present, first + WARP_SIZE - 1 - (unsigned)__builtin_clz(missing));
}

// Warps whose lanes hold the same values vote alike.
static Cell vote_result(TrialRun *run, const Value *vote, unsigned first, uint32_t lanes) {
  const Column *values = column_of(run, vote->operands[1]);
  uint64_t seed = scrambled(run->now, lanes);
  Cell result = {.number = vote->number == COLLECTIVE_ALL};
  for (; lanes; lanes &= lanes - 1) {
    Cell cell = cell_of(values, first + lowest(lanes));
    result.number = vote->number == COLLECTIVE_ALL ? result.number && cell.number
                                                   : result.number || cell.number;
    result.taint |= cell.taint;
    seed = scrambled(seed, cell.taint & HIDDEN ? first : (uint64_t)cell.number + cell.salt);
  }
  return vote->number == COLLECTIVE_REDUCE || result.taint & ~(uint32_t)GUESSED
             ? data_cell(run, vote, seed, 0)
             : result;
}

static Cell collective_result(TrialRun *run, const Value *sync, unsigned thread) {
  unsigned first = thread / WARP_SIZE * WARP_SIZE;
  uint32_t here = run->running.warps[first / WARP_SIZE];
  const Column *values = column_of(run, sync->operands[1]);
  Cell own = cell_of(values, thread), result = {.taint = run->path_taint[thread]};
  if (is_shuffle(sync)) {
    unsigned source = first + source_lane(run, sync, thread);
    result = cell_of(values, source < run->end ? source : thread);
    result.taint |= cell_of(column_of(run, sync->operands[2]), thread).taint;
    return result;
  }
  if (sync->number == COLLECTIVE_ACTIVE_MASK || sync->number == COLLECTIVE_ELECT) {
    result.number = sync->number == COLLECTIVE_ELECT ? thread == first + lowest(here) : here;
    return result;
  }
  Cell mask = cell_of(column_of(run, sync->operands[0]), thread);
  here &= mask.taint & DATA ? ALL_LANES : (uint32_t)mask.number;
  if (sync->number == COLLECTIVE_OTHER)
    return data_cell(run, sync, scrambled(run->now, thread), own.taint & DATA ? 0 : HIDDEN);
  if (is_vote(sync))
    return vote_result(run, sync, first, here);
  for (; here; here &= here - 1) {
    Cell other = cell_of(values, first + lowest(here));
    bool is_match = other.number == own.number && other.salt == own.salt;
    other = tested(run, other);
    result.number |= (int64_t)(sync->number == COLLECTIVE_MATCH ? is_match : other.number != 0)
                     << lowest(here);
    result.taint |= other.taint;
  }
  return result;
}

static void join_lanes(TrialRun *run, const Value *sync, unsigned warp) {
  const Value *written = sync->operand_count ? sync->operands[0] : NULL;
  for (uint32_t left = run->running.warps[warp]; left;) {
    Cell mask = written ? cell_of(column_of(run, written), warp * WARP_SIZE + lowest(left))
                        : (Cell){.number = ALL_LANES};
    uint32_t lanes =
        mask.taint & (DATA | HIDDEN) ? ALL_LANES : (uint32_t)mask.number | (left & -left);
    emit_warp_barrier(run, warp, lanes);
    left &= ~lanes;
  }
}

void run_sync(TrialRun *run, Value *sync) {
  bool is_barrier = sync->op == OP_BARRIER;
  run->barriers += is_barrier;
  run->steps_left -= run->end - run->begin;
  if (is_barrier && sync->scope >= SCOPE_BLOCK) {
    if (sync->name)
      run_counted_barrier(run, sync);
    else
      run_block_barrier(run, sync);
    if (has_role(run, sync, ROLE_NEEDED))
      set_uniform(run, sync, data_cell(run, sync, run->now, 0));
    return;
  }
  for (unsigned first = run->begin; first < run->end; first += WARP_SIZE) {
    check_mask(run, sync, first);
    // The instructions that work on matrices make the whole warp wait.
    if (is_barrier || sync->number == COLLECTIVE_OTHER)
      join_lanes(run, sync, first / WARP_SIZE);
  }
  Cell *results = !is_barrier && has_role(run, sync, ROLE_NEEDED) ? spread(run, sync) : NULL;
  EACH_RUNNING (thread, run) {
    if (is_barrier || sync->number != COLLECTIVE_ACTIVE_MASK)
      run->threads[thread].collective_at = run->now;
    if (results)
      results[thread] = collective_result(run, sync, thread);
  }
}
