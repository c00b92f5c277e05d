// Takes a block of threads through the graph. A long counted loop runs its first and last turns.
#include "analyzer/facts/paths.h"
#include "analyzer/trial/machine.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TURNS = 20, MOST_CHOSEN_TURNS = 2, LAST_TURNS = 2, SHORTEST_SKIP = 3 };

// The turn that a loop is in.
typedef struct {
  const Loop *loop;
  unsigned number;
  int64_t turns_left; // One more than the nearest bound leaves, this one included; 0 if not known.
  bool is_last;       // Its first exit is taken, whatever the test says.
  bool has_chosen;
  unsigned barriers_before, grid_epoch_before;
} Turn;

static bool is_empty(const Machine *machine, const ThreadSet *set) {
  for (unsigned warp = 0; warp < machine->warps; warp++)
    if (set->warps[warp])
      return false;
  return true;
}

static void set_running(Machine *machine, const ThreadSet *set) {
  machine->running = *set;
  unsigned first = 0, end = machine->warps;
  while (!set->warps[first])
    first++;
  while (!set->warps[end - 1])
    end--;
  machine->begin = first * WARP_SIZE;
  machine->end = end * WARP_SIZE < machine->size ? end * WARP_SIZE : machine->size;
}

static bool all_run(const Machine *machine) {
  unsigned count = 0;
  for (unsigned warp = 0; warp < machine->warps; warp++)
    count += (unsigned)__builtin_popcount(machine->running.warps[warp]);
  return count == machine->size;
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
  int64_t skipped = turn ? turn->turns_left - 2 - LAST_TURNS : 0;
  return skipped >= SHORTEST_SKIP ? skipped : 0;
}

static Cell carried(Cell old, Cell new, int64_t skipped, bool is_even) {
  if (skipped && is_even)
    new.number = (int64_t)((uint64_t)new.number +
                           (uint64_t)skipped * ((uint64_t)new.number - (uint64_t)old.number));
  else if (skipped && !(new.taint & (DATA | CHOSEN)))
    new.taint |= HIDDEN;
  return new;
}

// All phis read before any is written.
static void fill_phis(Machine *machine, const Block *from, unsigned slot, int64_t skipped) {
  const Block *to = from->next[slot];
  size_t position = position_among_predecessors(from, slot);
  const uint8_t *doubts = is_header(to) ? NULL : machine->visits[from->id].doubts;
  bool is_whole = all_run(machine);
  Arena scratch = {0};
  Column *copies = NEW_ARRAY(&scratch, Column, to->phis.count);
  for (size_t i = 0; i < to->phis.count; i++) {
    if (!has_role(machine, to->phis.items[i], ROLE_NEEDED))
      continue;
    copies[i] = *column_of(machine, to->phis.items[i]->operands[position]);
    size_t size = (copies[i].is_uniform ? 1 : machine->end) * sizeof(Cell);
    if (to->phis.items[i]->operands[position]->op == OP_PHI)
      copies[i].cells = memcpy(arena_alloc(&scratch, size), copies[i].cells, size);
  }
  for (size_t i = 0; i < to->phis.count; i++) {
    const Value *phi = to->phis.items[i];
    if (!copies[i].cells)
      continue;
    bool is_even = skipped && advances_evenly(phi->operands[position], phi);
    const Column *old = column_of(machine, phi);
    if (is_whole && copies[i].is_uniform && (!skipped || old->is_uniform)) {
      Cell cell = carried(cell_of(old, 0), copies[i].cells[0], skipped, is_even);
      cell.taint |= doubts ? doubts[0] & (CHOSEN | HIDDEN) : 0U;
      set_uniform(machine, phi, cell);
      continue;
    }
    Cell *cells = spread(machine, phi);
    machine->steps_left -= machine->end - machine->begin;
    EACH_RUNNING (thread, machine) {
      cells[thread] = carried(cells[thread], cell_of(&copies[i], thread), skipped, is_even);
      cells[thread].taint |= doubts ? doubts[thread] & (CHOSEN | HIDDEN) : 0U;
    }
  }
  arena_free(&scratch);
}

static void take_edge(Machine *machine, const Block *from, unsigned slot, const ThreadSet *threads,
                      const Turn *turn) {
  if (is_empty(machine, threads))
    return;
  const Block *to = from->next[slot];
  set_running(machine, threads);
  if (to->phis.count)
    fill_phis(machine, from, slot, turn && to == turn->loop->header ? turns_to_skip(turn) : 0);
  for (unsigned warp = 0; warp < machine->warps; warp++)
    machine->visits[to->id].waiting.warps[warp] |= threads->warps[warp];
}

// Two turns show how fast the two sides of the test approach each other.
static void measure_gap(Machine *machine, const Block *block, Turn *turn,
                        const ThreadSet *staying) {
  const Value *test = block->condition;
  test = test->op == OP_NOT ? test->operands[0] : test;
  Visit *visit = &machine->visits[block->id];
  if ((test->op != OP_LESS && test->op != OP_EQUAL) || visit->taint & CHOSEN ||
      !counts_turns(turn->loop, test))
    return;
  const Column *left = column_of(machine, test->operands[0]);
  const Column *right = column_of(machine, test->operands[1]);
  int64_t gap = INT64_MAX;
  EACH_RUNNING (thread, machine) {
    uint64_t a = (uint64_t)cell_of(left, thread).number,
             b = (uint64_t)cell_of(right, thread).number;
    int64_t own = (int64_t)(((int64_t)(a - b) < 0 ? b - a : a - b) & INT64_MAX);
    gap = holds_thread(staying, thread) && own < gap ? own : gap;
  }
  int64_t left_over = turn->number && visit->gap > gap ? gap / (visit->gap - gap) + 1 : 0;
  if (left_over && (!turn->turns_left || left_over < turn->turns_left))
    turn->turns_left = left_over;
  visit->gap = gap;
}

static void note_failed_assertion(Machine *machine, uint32_t taint) {
  machine->broke_contract |= taint == GUESSED;
  machine->is_misshapen |= !taint && !machine->knows_shape;
}

static void decide(Machine *machine, const Block *block, Turn *turn, ThreadSet ways[2]) {
  Visit *visit = &machine->visits[block->id];
  const Column *condition = column_of(machine, block->condition);
  visit->taint = 0;
  EACH_RUNNING (thread, machine) {
    Cell cell = tested(machine, cell_of(condition, thread));
    ways[!cell.number].warps[thread / WARP_SIZE] |= 1U << thread % WARP_SIZE;
    visit->taint |= cell.taint;
    visit->doubts[thread] |= (uint8_t)cell.taint;
  }
  visit->may_bound_threads |=
      visit->taint &&
      (block->condition->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK)) == VARIES_BY_THREAD;
  int forced = -1;
  bool is_exit =
      turn && loop_holds(turn->loop, block->next[0]) != loop_holds(turn->loop, block->next[1]);
  if (block->next[0]->is_doomed != block->next[1]->is_doomed) {
    forced = block->next[0]->is_doomed;
    if (!is_empty(machine, &ways[!forced]) && !block->controllers.count)
      note_failed_assertion(machine, visit->taint);
  } else if (is_exit) {
    int way_out = loop_holds(turn->loop, block->next[0]);
    turn->has_chosen |= visit->taint & CHOSEN;
    measure_gap(machine, block, turn, &ways[!way_out]);
    const Wait *wait = machine->plan->waits[turn->loop->header->id];
    bool ends_wait = wait && wait->polls.count && visit->taint;
    forced = ends_wait || turn->is_last ? way_out : -1;
    for (unsigned thread = 0; ends_wait && thread < machine->size; thread++)
      machine->threads[thread].has_waited |= has_role(machine, wait->polls.items->read, ROLE_WAITS);
    uint8_t taint = ends_wait ? 0 : visit->taint & CHOSEN ? CHOSEN : HIDDEN;
    if (forced >= 0 && !is_empty(machine, &ways[!way_out])) {
      visit->taint |= taint;
      machine->is_inexact |= !ends_wait;
      EACH_RUNNING (thread, machine)
        visit->doubts[thread] |= taint;
    }
  }
  if (forced >= 0) {
    ways[forced] = machine->running;
    ways[!forced] = (ThreadSet){0};
  }
}

static void inherit_doubts(Machine *machine, const Block *block, Visit *visit) {
  if (!visit->doubts)
    visit->doubts = NEW_ARRAY(machine->arena, uint8_t, machine->size);
  EACH_RUNNING (thread, machine) {
    visit->doubts[thread] = 0;
    EACH (controller, block->controllers) {
      const Visit *earlier = &machine->visits[(*controller)->id];
      visit->doubts[thread] |= earlier->doubts ? earlier->doubts[thread] : 0;
    }
  }
  machine->doubts = visit->doubts;
  visit->may_bound_threads = false;
  EACH (controller, block->controllers)
    visit->may_bound_threads |= machine->visits[(*controller)->id].may_bound_threads;
}

static void run_instruction(Machine *machine, Value *instruction) {
  machine->now++;
  if (is_access(instruction)) {
    run_access(machine, instruction);
  } else if (instruction->op == OP_BARRIER || instruction->op == OP_COLLECTIVE) {
    run_meeting(machine, instruction);
  } else if (instruction->op == OP_UNKNOWN || instruction->op == OP_CALL) {
    // It may be a barrier of any kind, for anyone.
    for (unsigned thread = 0; thread < machine->size; thread++)
      machine->threads[thread].has_waited = true;
    machine->epoch++;
  }
}

static void run_graph_block(Machine *machine, const Block *block, Turn *turn) {
  Visit *visit = &machine->visits[block->id];
  if (is_empty(machine, &visit->waiting))
    return;
  set_running(machine, &visit->waiting);
  visit->waiting = (ThreadSet){0};
  visit->entry = ++machine->entries;
  machine->steps_left -= machine->end - machine->begin;
  inherit_doubts(machine, block, visit);
  EACH (instruction, block->instructions)
    run_instruction(machine, *instruction);
  ThreadSet ways[2] = {0};
  if (block->end == END_BRANCH)
    decide(machine, block, turn, ways);
  else
    ways[0] = machine->running;
  for (unsigned warp = 0; warp < machine->warps; warp++)
    for (unsigned slot = 0; slot < 2; slot++)
      visit->took[slot].warps[warp] =
          (visit->took[slot].warps[warp] & ~machine->running.warps[warp]) | ways[slot].warps[warp];
  for (unsigned slot = 0; slot < successor_count(block); slot++)
    take_edge(machine, block, slot, &ways[slot], turn);
}

static void run_range(Machine *machine, unsigned first, unsigned last, Turn *turn);

// What the skipped turns did is unknown, so nothing before them is compared with anything after.
static void account_for_skip(Machine *machine, const Turn *turn) {
  unsigned syncs = machine->grid_epoch - turn->grid_epoch_before;
  machine->grid_epoch += syncs * (unsigned)turns_to_skip(turn);
  if (!turns_to_skip(turn) || machine->barriers == turn->barriers_before)
    return;
  machine->epoch++;
  for (unsigned thread = 0; thread < machine->size; thread++)
    machine->threads[thread].synced_at = ++machine->now;
}

static void run_loop(Machine *machine, const Loop *loop) {
  const ThreadSet *waiting = &machine->visits[loop->header->id].waiting;
  bool has_chosen = false;
  for (unsigned number = 0; machine->steps_left > 0 && !is_empty(machine, waiting); number++) {
    Turn turn = {loop, number, .is_last = number >= (has_chosen ? MOST_CHOSEN_TURNS : MOST_TURNS),
                 .barriers_before = machine->barriers, .grid_epoch_before = machine->grid_epoch};
    run_graph_block(machine, loop->header, &turn);
    run_range(machine, loop->header->id + 1, loop->last->id, &turn);
    account_for_skip(machine, &turn);
    has_chosen |= turn.has_chosen;
    if (number > MOST_TURNS)
      machine->steps_left = 0;
  }
}

static void run_range(Machine *machine, unsigned first, unsigned last, Turn *turn) {
  for (unsigned id = first; id <= last && machine->steps_left > 0; id++) {
    const Block *block = machine->graph->blocks.items[id];
    if (is_header(block)) {
      run_loop(machine, block->loop);
      id = block->loop->last->id;
    } else {
      run_graph_block(machine, block, turn);
    }
  }
}

void run_block_of_threads(Machine *machine) {
  for (unsigned thread = 0; thread < machine->size; thread++)
    machine->visits[0].waiting.warps[thread / WARP_SIZE] |= 1U << thread % WARP_SIZE;
  run_range(machine, 0, (unsigned)machine->graph->blocks.count - 1, NULL);
  machine->is_inexact |= machine->steps_left <= 0;
  settle_absences(machine);
}
