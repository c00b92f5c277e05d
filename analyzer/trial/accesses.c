// Runs loads, stores and atomics, and picks those that the judge is shown.
#include "analyzer/trial/run.h"

#include <string.h>

enum { STEPS_OF_AN_ACCESS = 2, SLOTS = 2 * LARGEST_BLOCK };

bool is_bounded_by_data(const TrialPlan *plan, const Value *access) {
  EACH (known, plan->bounded_by_data)
    if ((*known)->place.span->line == access->place.span->line &&
        (*known)->place.span->file == access->place.span->file)
      return true;
  return false;
}

// False, with a gap, if nothing can be said of where the thread goes.
static bool has_address(TrialRun *run, Value *access, Cell address, unsigned thread) {
  bool is_before_object = (address.number & OFFSET_MASK) > OFFSET_MASK / 2;
  bool is_shared = has_role(run, access, ROLE_SHARED);
  // A search that the data always lets succeed leaves -1 here.
  bool is_chosen = is_shared ? run->path_taint[thread] & CHOSEN && !address.taint
                             : address.taint & CHOSEN && !(address.taint & DATA) &&
                                   (address.number & OFFSET_MASK) > OFFSET_MASK - LARGEST_BLOCK;
  if (is_chosen && is_before_object && !is_bounded_by_data(run->plan, access))
    PUSH(run->graph->arena, run->plan->bounded_by_data, access);
  run->sizes_steer_shared |= is_shared && address.taint & GUESSED;
  if (!(address.taint & HIDDEN))
    return is_in_bounds(run, access, address, thread);
  give_up(run, GAP_ADDRESS, access->place, "this address rests on a value that is not followed");
  return false;
}

static bool has_known_order(const TrialRun *run, const Value *access, unsigned thread) {
  if (run->path_taint[thread] & HIDDEN)
    give_up(run, GAP_BRANCH, access->place,
            "which threads come here rests on a value that is not followed");
  else if (run->threads[thread].is_lost)
    give_up(run, GAP_BARRIER, access->place, "a thread comes here after it has missed a barrier");
  return !(run->path_taint[thread] & HIDDEN) && !run->threads[thread].is_lost;
}

// Of the threads that do the same at one address, the first and the last are the furthest from any
// other.
static void keep_outermost(const TrialRun *run, const Column *addresses, ThreadSet *shown) {
  uint16_t firsts[SLOTS], lasts[SLOTS];
  unsigned slots = SLOTS;
  while (slots / 4 >= run->end - run->begin)
    slots /= 2;
  memset(firsts, 0xff, slots * sizeof *firsts);
  for (unsigned thread = run->begin; thread < run->end; thread++) {
    if (!holds_thread(shown, thread))
      continue;
    int64_t address = cell_of(addresses, thread).number;
    unsigned slot = (unsigned)((uint64_t)address * 0x9e3779b97f4a7c15U >> 40) & (slots - 1);
    while (firsts[slot] != UINT16_MAX && cell_of(addresses, firsts[slot]).number != address)
      slot = (slot + 1) & (slots - 1);
    if (firsts[slot] == UINT16_MAX)
      firsts[slot] = (uint16_t)thread;
    else if (lasts[slot] != firsts[slot])
      shown->warps[lasts[slot] / WARP_SIZE] &= ~(1U << lasts[slot] % WARP_SIZE);
    lasts[slot] = (uint16_t)thread;
  }
}

static const Column *stored_values(TrialRun *run, const Value *access) {
  if (access->op != OP_STORE || !has_role(run, access->operands[1], ROLE_NEEDED))
    return NULL;
  Column *copy = NEW(run->memory, Column);
  *copy = *column_of(run, access->operands[1]);
  size_t count = copy->is_uniform ? 1 : run->end;
  copy->cells = memcpy(NEW_ARRAY(run->memory, Cell, count), copy->cells, count * sizeof(Cell));
  // A record lasts no longer than its block.
  for (Cell *cell = copy->cells + (count > 1 ? run->begin : 0); cell < copy->cells + count; cell++)
    cell->taint |= is_record(*cell) ? HIDDEN : 0;
  return copy;
}

// The shared memory of one block stands for that of all that take the same ways.
static bool is_news(const TrialRun *run, const Value *access) {
  return has_role(run, access, ROLE_SHARED) ? !run->block || run->plan->branches_by_block
                                            : !run->variation.size;
}

// A thread beyond the end loads the last element again, only to stay in bounds.
static bool is_clamped(TrialRun *run, const Value *access, unsigned thread) {
  const Value *address = access->operands[0];
  if (access->op != OP_LOAD || address->op != OP_OFFSET || has_role(run, access, ROLE_SHARED))
    return false;
  const Value *index = without_casts(address->operands[1]);
  if (index->op != OP_MIN)
    return false;
  const Value *own = index->operands[!(index->operands[0]->varies & VARIES_BY_THREAD)];
  return cell_of(column_of(run, index), thread).number !=
         cell_of(column_of(run, own), thread).number;
}

static void watch(TrialRun *run, Value *access, const Column *addresses) {
  ThreadSet shown = {0};
  bool is_shown = has_role(run, access, ROLE_WATCHED) && is_news(run, access);
  EACH_RUNNING (thread, run) {
    Cell address = cell_of(addresses, thread);
    if (!has_address(run, access, address, thread))
      continue;
    if (has_role(run, access, ROLE_READ_BACK))
      keep_content(run, access, address, thread);
    if (is_shown && has_known_order(run, access, thread) && !is_clamped(run, access, thread))
      shown.warps[thread / WARP_SIZE] |= 1U << thread % WARP_SIZE;
  }
  if (!is_shown)
    return;
  if (access->op != OP_STORE || !(access->operands[1]->varies & VARIES_BY_THREAD))
    keep_outermost(run, addresses, &shown);
  Use use = {access, run->block, run->epoch, run->now, .values = stored_values(run, access)};
  for (unsigned thread = run->begin; thread < run->end; thread++) {
    if (!holds_thread(&shown, thread))
      continue;
    Cell address = cell_of(addresses, thread);
    use.collective_at = run->threads[thread].collective_at;
    use.taint = address.taint;
    use.path_taint = run->path_taint[thread];
    use.learning = run->learning[thread / WARP_SIZE];
    if (has_role(run, access, ROLE_LOCKED))
      use.locks[0] = run->threads[thread].locks[0];
    if (has_role(run, access, ROLE_TWICE_LOCKED))
      use.locks[1] = run->threads[thread].locks[1];
    if (!run->was_compared[access->id] || run->variation.size) {
      bool is_within = is_in_its_variable(run, access, address);
      run->was_compared[access->id] |= is_within;
      run->leaves_an_array |= !is_within;
    }
    emit_access(run, &use, thread, (uint64_t)address.number);
  }
}

void note_learning(TrialRun *run, unsigned learning) {
  for (unsigned warp = 0; warp < run->warps; warp++)
    run->learning[warp] |= (uint8_t)(EVER_WAITED | (run->running.warps[warp] ? learning : 0));
}

// A leader locks for its whole block.
static void take_lock(TrialRun *run, const Value *acquire) {
  const Column *words = column_of(run, acquire->operands[0]);
  Cell last = {0};
  EACH_RUNNING (thread, run)
    last = cell_of(words, thread);
  for (unsigned thread = 0; thread < run->size; thread++) {
    Cell *locks = run->threads[thread].locks;
    Cell word = holds_thread(&run->running, thread) ? cell_of(words, thread) : last;
    locks[1] = is_same_cell(locks[0], word) ? locks[1] : locks[0];
    locks[0] = word;
  }
}

static void give_result(TrialRun *run, const Value *access, const Column *addresses) {
  if (addresses->is_uniform && access->op == OP_LOAD && !access->block->loop &&
      !run->plan->locks[access->id]) {
    set_uniform(run, access, result_of(run, access, addresses->cells[0], 0));
    return;
  }
  Cell *results = spread(run, access);
  EACH_RUNNING (thread, run)
    results[thread] = result_of(run, access, cell_of(addresses, thread), thread);
}

void run_access(TrialRun *run, Value *access) {
  note_progress(run);
  bool is_watched = has_role(run, access, ROLE_READ_BACK) ||
                    (has_role(run, access, ROLE_WATCHED) && is_news(run, access));
  bool gives_result = access->op != OP_STORE && has_role(run, access, ROLE_NEEDED);
  if (is_watched || gives_result)
    run->steps_left -= (int64_t)STEPS_OF_AN_ACCESS * (run->end - run->begin);
  if (gives_result)
    give_result(run, access, column_of(run, access->operands[0]));
  if (is_watched)
    watch(run, access, column_of(run, access->operands[0]));
  if (run->plan->locks[access->id])
    take_lock(run, access);
  bool is_ticket = access->op == OP_ATOMIC && !has_role(run, access, ROLE_SHARED | ROLE_PROTOCOL);
  if (has_role(run, access, ROLE_WAITS))
    note_learning(run, is_ticket ? DREW_TICKET : WAITED);
}
