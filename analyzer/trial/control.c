// Takes a block of threads through the graph. A costly counted loop runs its first and last turns.
#include "analyzer/facts/paths.h"
#include "analyzer/trial/run.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TURNS = 20, MOST_CHOSEN_TURNS = 2, LAST_TURNS = 2, SHORTEST_SKIP = 3 };
// A stage is used again only after as many turns as there are stages.
enum { TURNS_OF_A_PIPELINE = 5 };
enum { STEPS_OF_A_NEST = 3000000 };

// The turn that a loop is in.
typedef struct {
  const Loop *loop;
  unsigned number;
  int64_t turns_left; // One more than the nearest bound leaves, this one included; 0 if not known.
  bool is_last;       // Its first exit is taken, whatever the test says.
  uint32_t taint;     // Of its exits' tests.
  int64_t turns_affordable; // If its length is known.
  unsigned barriers_before, grid_epoch_before;
  bool is_of_pipeline;
} Turn;

static bool is_empty(const TrialRun *run, const ThreadSet *set) {
  for (unsigned warp = 0; warp < run->warps; warp++)
    if (set->warps[warp])
      return false;
  return true;
}

static void set_running(TrialRun *run, const ThreadSet *set) {
  run->running = *set;
  unsigned first = 0, end = run->warps;
  while (!set->warps[first])
    first++;
  while (!set->warps[end - 1])
    end--;
  run->begin = first * WARP_SIZE;
  run->end = end * WARP_SIZE < run->size ? end * WARP_SIZE : run->size;
}

static bool all_run(const TrialRun *run) {
  unsigned count = 0;
  for (unsigned warp = 0; warp < run->warps; warp++)
    count += (unsigned)__builtin_popcount(run->running.warps[warp]);
  return count == run->size;
}

static bool advances_evenly(const Value *next, const Value *phi) {
  next = without_casts((Value *)next);
  if (next == phi)
    return true;
  if (next->op != OP_ADD && next->op != OP_SUB && next->op != OP_OFFSET)
    return false;
  unsigned step = next->op == OP_ADD && next->operands[0]->defined_in < phi->block->id ? 0 : 1;
  return next->operands[step]->defined_in < phi->block->id &&
         advances_evenly(next->operands[!step], phi);
}

static bool counts_turns(const Loop *loop, const Value *test) {
  EACH (phi, loop->header->phis)
    if (mentions(test, *phi) && !advances_evenly((*phi)->operands[(*phi)->operand_count - 1], *phi))
      return false;
  return true;
}

static int64_t turns_to_skip(const Turn *turn) {
  if (!turn || (turn->is_of_pipeline && turn->number < TURNS_OF_A_PIPELINE))
    return 0;
  int64_t skipped =
      turn->turns_left - 2 - (turn->is_of_pipeline ? TURNS_OF_A_PIPELINE : LAST_TURNS);
  return skipped >= SHORTEST_SKIP ? skipped : 0;
}

static Cell carried(const TrialRun *run, Cell old, Cell new, int64_t skipped, bool is_even) {
  // An array of data is one still, whatever the skipped turns put into it.
  if (skipped && is_record(new) && whole_taint(run, new) & DATA)
    return (Cell){0, (uint32_t)scrambled((uint64_t)new.number, 0), whole_taint(run, new)};
  if (skipped && is_even)
    new.number = (int64_t)((uint64_t)new.number +
                           (uint64_t)skipped * ((uint64_t)new.number - (uint64_t)old.number));
  else if (skipped && !(new.taint & (DATA | CHOSEN)))
    new.taint |= HIDDEN;
  return new;
}

// All phis read before any is written.
static void fill_phis(TrialRun *run, const Block *from, unsigned slot, int64_t skipped) {
  const Block *to = from->next[slot];
  size_t position = position_among_predecessors(from, slot);
  const uint8_t *path_taint = is_header(to) ? NULL : run->visits[from->id].path_taint;
  bool is_whole = all_run(run);
  Arena scratch = {0};
  Column *copies = NEW_ARRAY(&scratch, Column, to->phis.count);
  for (size_t i = 0; i < to->phis.count; i++) {
    if (!has_role(run, to->phis.items[i], ROLE_NEEDED))
      continue;
    copies[i] = *column_of(run, to->phis.items[i]->operands[position]);
    size_t size = (copies[i].is_uniform ? 1 : run->end) * sizeof(Cell);
    if (to->phis.items[i]->operands[position]->op == OP_PHI)
      copies[i].cells = memcpy(arena_alloc(&scratch, size), copies[i].cells, size);
  }
  for (size_t i = 0; i < to->phis.count; i++) {
    const Value *phi = to->phis.items[i];
    if (!copies[i].cells)
      continue;
    bool is_even = skipped && advances_evenly(phi->operands[position], phi);
    const Column *old = column_of(run, phi);
    if (is_whole && copies[i].is_uniform && (!skipped || old->is_uniform)) {
      Cell cell = carried(run, cell_of(old, 0), copies[i].cells[0], skipped, is_even);
      cell.taint |= path_taint ? path_taint[0] & (CHOSEN | HIDDEN) : 0U;
      set_uniform(run, phi, cell);
      continue;
    }
    Cell *cells = spread(run, phi);
    run->steps_left -= run->end - run->begin;
    EACH_RUNNING (thread, run) {
      cells[thread] = carried(run, cells[thread], cell_of(&copies[i], thread), skipped, is_even);
      cells[thread].taint |= path_taint ? path_taint[thread] & (CHOSEN | HIDDEN) : 0U;
    }
  }
  arena_free(&scratch);
}

static void take_edge(TrialRun *run, const Block *from, unsigned slot, const ThreadSet *threads,
                      const Turn *turn) {
  if (is_empty(run, threads))
    return;
  const Block *to = from->next[slot];
  set_running(run, threads);
  if (to->phis.count)
    fill_phis(run, from, slot, turn && to == turn->loop->header ? turns_to_skip(turn) : 0);
  for (unsigned warp = 0; warp < run->warps; warp++)
    run->visits[to->id].waiting.warps[warp] |= threads->warps[warp];
}

// Two turns show how fast the two sides of the test approach each other.
static void measure_gap(TrialRun *run, const Block *block, Turn *turn, const ThreadSet *staying) {
  const Value *test = block->condition;
  test = test->op == OP_NOT ? test->operands[0] : test;
  Visit *visit = &run->visits[block->id];
  if ((test->op != OP_LESS && test->op != OP_EQUAL) || visit->taint & CHOSEN ||
      !counts_turns(turn->loop, test))
    return;
  const Column *left = column_of(run, test->operands[0]);
  const Column *right = column_of(run, test->operands[1]);
  int64_t gap = INT64_MAX;
  EACH_RUNNING (thread, run) {
    uint64_t a = (uint64_t)cell_of(left, thread).number,
             b = (uint64_t)cell_of(right, thread).number;
    int64_t own = (int64_t)(((int64_t)(a - b) < 0 ? b - a : a - b) & INT64_MAX);
    gap = holds_thread(staying, thread) && own < gap ? own : gap;
  }
  int64_t left_over = turn->number && visit->gap > gap ? gap / (visit->gap - gap) + 1 : 0;
  if ((!visit->taint || run->variation.size) && left_over <= turn->turns_affordable)
    left_over = 0;
  if (left_over && (!turn->turns_left || left_over < turn->turns_left))
    turn->turns_left = left_over;
  visit->gap = gap;
}

static void note_failed_assertion(TrialRun *run, uint32_t taint) {
  run->broke_contract |= taint == GUESSED;
  run->is_misshapen |= !taint && !run->knows_shape;
}

static void decide(TrialRun *run, const Block *block, Turn *turn, ThreadSet ways[2]) {
  Visit *visit = &run->visits[block->id];
  const Column *condition = column_of(run, block->condition);
  visit->taint = 0;
  EACH_RUNNING (thread, run) {
    Cell cell = tested(run, cell_of(condition, thread));
    ways[!cell.number].warps[thread / WARP_SIZE] |= 1U << thread % WARP_SIZE;
    visit->taint |= cell.taint;
    visit->path_taint[thread] |= (uint8_t)cell.taint;
  }
  visit->may_bound_threads |=
      visit->taint &&
      (block->condition->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK)) == VARIES_BY_THREAD;
  int forced = -1;
  bool is_exit =
      turn && loop_holds(turn->loop, block->next[0]) != loop_holds(turn->loop, block->next[1]);
  if (block->next[0]->is_doomed != block->next[1]->is_doomed) {
    forced = block->next[0]->is_doomed;
    if (!is_empty(run, &ways[!forced]) && !block->controllers.count)
      note_failed_assertion(run, visit->taint);
  } else if (is_exit) {
    int way_out = loop_holds(turn->loop, block->next[0]);
    turn->taint |= visit->taint;
    measure_gap(run, block, turn, &ways[!way_out]);
    const Wait *wait = run->plan->waits[turn->loop->header->id];
    bool ends_wait =
        wait && wait->polls.count && (visit->taint || turn->number >= MOST_CHOSEN_TURNS);
    forced = ends_wait || turn->is_last ? way_out : -1;
    if (ends_wait && has_role(run, wait->polls.items->read, ROLE_WAITS))
      note_learning(run, WAITED);
    uint8_t taint = ends_wait ? 0 : visit->taint & CHOSEN ? CHOSEN : HIDDEN;
    if (forced >= 0 && !is_empty(run, &ways[!way_out])) {
      if (turn->is_of_pipeline)
        drain_queues(run, &run->running);
      visit->taint |= taint;
      run->is_inexact |= !ends_wait;
      if (taint == HIDDEN && run->plan->block_roles[turn->loop->header->id] & LOOP_HAS_WORK)
        give_up(run, run->steps_left < STEPS_OF_A_BLOCK / 2 ? GAP_LIMIT : GAP_LOOP,
                turn->loop->header->loop_place, "this loop was left before its end");
      EACH_RUNNING (thread, run)
        visit->path_taint[thread] |= taint;
    }
  }
  if (forced >= 0) {
    ways[forced] = run->running;
    ways[!forced] = (ThreadSet){0};
  }
  BlockLog *log = &run->logs[block->id];
  bool took[] = {!is_empty(run, &ways[0]), !is_empty(run, &ways[1])};
  log->took[0] |= took[0];
  log->took[1] |= took[1];
  log->has_split |= took[0] && took[1];
  log->taint |= visit->taint;
}

static void inherit_path_taint(TrialRun *run, const Block *block, Visit *visit) {
  if (!visit->path_taint)
    visit->path_taint = NEW_ARRAY(run->arena, uint8_t, run->size);
  EACH_RUNNING (thread, run) {
    visit->path_taint[thread] = 0;
    EACH (controller, block->controllers) {
      const Visit *earlier = &run->visits[(*controller)->id];
      visit->path_taint[thread] |= earlier->path_taint ? earlier->path_taint[thread] : 0;
    }
  }
  run->path_taint = visit->path_taint;
  visit->may_bound_threads = false;
  EACH (controller, block->controllers)
    visit->may_bound_threads |= run->visits[(*controller)->id].may_bound_threads;
}

static void run_instruction(TrialRun *run, Value *instruction) {
  run->now++;
  if (instruction->async && !is_access(instruction))
    run_async(run, instruction);
  if (hides_sync(instruction))
    drain_queues(run, &run->running);
  if (is_access(instruction)) {
    run_access(run, instruction);
  } else if (is_sync(instruction)) {
    run_sync(run, instruction);
  } else if (instruction->op == OP_UNKNOWN || instruction->op == OP_CALL) {
    note_learning(run, WAITED);
  } else if (instruction->op == OP_OPAQUE && has_role(run, instruction, ROLE_NEEDED)) {
    run_opaque(run, instruction);
  }
  if (run->plan->subject->is_always_lockstep)
    for (unsigned warp = 0; warp < run->warps; warp++)
      emit_warp_barrier(run, warp, ALL_LANES);
}

static void run_graph_block(TrialRun *run, const Block *block, Turn *turn) {
  Visit *visit = &run->visits[block->id];
  if (is_empty(run, &visit->waiting))
    return;
  set_running(run, &visit->waiting);
  visit->waiting = (ThreadSet){0};
  visit->entry = ++run->entries;
  run->logs[block->id].was_reached = true;
  run->steps_left -= run->end - run->begin;
  inherit_path_taint(run, block, visit);
  EACH (instruction, block->instructions)
    run_instruction(run, *instruction);
  ThreadSet ways[2] = {0};
  if (block->end == END_BRANCH)
    decide(run, block, turn, ways);
  else
    ways[0] = run->running;
  for (unsigned warp = 0; warp < run->warps; warp++)
    for (unsigned slot = 0; slot < 2; slot++)
      visit->took[slot].warps[warp] =
          (visit->took[slot].warps[warp] & ~run->running.warps[warp]) | ways[slot].warps[warp];
  for (unsigned slot = 0; slot < successor_count(block); slot++)
    take_edge(run, block, slot, &ways[slot], turn);
}

static void run_range(TrialRun *run, unsigned first, unsigned last, Turn *turn);

// What the skipped turns did is unknown, so nothing before them is compared with anything after.
static void account_for_skip(TrialRun *run, const Turn *turn) {
  const Block *header = turn->loop->header;
  if (!turns_to_skip(turn))
    return;
  unsigned syncs = run->grid_epoch - turn->grid_epoch_before;
  run->grid_epoch += syncs * (unsigned)turns_to_skip(turn);
  run->logs[header->id].was_skipped = true;
  if (turn->is_of_pipeline)
    drain_queues(run, &run->visits[header->id].waiting);
  if (run->barriers != turn->barriers_before) {
    if (run->plan->splits_roles)
      lose_order(run, header->loop_place);
    emit_block_barrier(run);
  } else if (!turn->taint && !run->block && run->plan->block_roles[header->id] & LOOP_USES_SHARED) {
    give_up(run, GAP_LOOP, header->loop_place, "only the first and last turns of this loop ran");
  } else {
    run->sizes_steer_shared |= run->plan->block_roles[header->id] & LOOP_USES_SHARED;
  }
}

// Its one exit is taken at once.
static void pass_over(TrialRun *run, const Loop *loop) {
  ThreadSet threads = run->visits[loop->header->id].waiting;
  run->visits[loop->header->id].waiting = (ThreadSet){0};
  for (unsigned id = loop->header->id; id <= loop->last->id && !is_empty(run, &threads); id++) {
    const Block *block = run->graph->blocks.items[id];
    run->logs[id].was_reached = true;
    for (unsigned slot = 0; slot < successor_count(block); slot++)
      if (!loop_holds(loop, block->next[slot]) && !block->next[slot]->is_doomed) {
        set_running(run, &threads);
        inherit_path_taint(run, loop->header, &run->visits[id]);
        take_edge(run, block, slot, &threads, NULL);
      }
  }
}

static void run_loop(TrialRun *run, const Loop *loop) {
  const ThreadSet *waiting = &run->visits[loop->header->id].waiting;
  int64_t end_of_allowance = run->steps_left - run->steps_of_a_loop, cost = 1;
  uint32_t taint = 0;
  bool was_last = false;
  for (unsigned number = 0; run->steps_left > 0 && !is_empty(run, waiting); number++) {
    int64_t before = run->steps_left;
    Turn turn = {loop,
                 number,
                 .turns_affordable = (before - end_of_allowance) / cost,
                 .barriers_before = run->barriers,
                 .grid_epoch_before = run->grid_epoch,
                 .is_of_pipeline = run->plan->block_roles[loop->header->id] & LOOP_IS_PIPELINE};
    turn.is_last = number >= (taint & CHOSEN ? MOST_CHOSEN_TURNS : MOST_TURNS) &&
                   ((taint && (taint != GUESSED || !run->variation.size)) ||
                    before < end_of_allowance - run->steps_of_a_loop);
    // Nests of loops that data steers would use up the steps, and leave the rest untried.
    turn.is_last |= number && run->steps_left < (taint & CHOSEN ? STEPS_OF_A_BLOCK - STEPS_OF_A_NEST
                                                                : STEPS_OF_A_BLOCK / 2);
    run_graph_block(run, loop->header, &turn);
    run_range(run, loop->header->id + 1, loop->last->id, &turn);
    account_for_skip(run, &turn);
    taint |= turn.taint;
    cost = before > run->steps_left ? before - run->steps_left : 1;
    if (was_last && number > MOST_TURNS && !is_empty(run, waiting) && run->steps_left > 0) {
      give_up(run, GAP_LOOP, loop->header->loop_place, "the trial found no way out of this loop");
      run->is_abandoned = true;
      run->steps_left = 0;
    }
    was_last = turn.is_last;
  }
}

static void run_range(TrialRun *run, unsigned first, unsigned last, Turn *turn) {
  for (unsigned id = first; id <= last && run->steps_left > 0; id++) {
    const Block *block = run->graph->blocks.items[id];
    if (is_header(block)) {
      (run->plan->block_roles[id] & LOOP_MATTERS ? run_loop : pass_over)(run, block->loop);
      id = block->loop->last->id;
    } else {
      run_graph_block(run, block, turn);
    }
  }
}

void run_block_of_threads(TrialRun *run) {
  for (unsigned thread = 0; thread < run->size; thread++)
    run->visits[0].waiting.warps[thread / WARP_SIZE] |= 1U << thread % WARP_SIZE;
  run_range(run, 0, (unsigned)run->graph->blocks.count - 1, NULL);
  run->is_inexact |= run->steps_left <= 0;
  if (run->steps_left <= 0 && !run->is_abandoned)
    give_up(run, GAP_LIMIT, (Place){0}, "it takes more steps than a trial has");
  settle_absences(run);
}
