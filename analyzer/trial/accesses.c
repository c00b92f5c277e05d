// Loads, stores and atomics: what they give, and which of them meet with nothing to order them.
#include "analyzer/trial/run.h"

#include <string.h>

enum { STEPS_OF_AN_ACCESS = 4, OFFSET_MASK = 0xffffff, GUESS_SPACING = 4099 };

// One instruction's latest use of a location, in one block. Threads run in rising order, so the
// first and the last are the ones furthest from any other.
typedef struct Use {
  struct Use *next;
  Value *access;
  unsigned block, epoch, grid_epoch, time;
  unsigned threads[2];
  uint32_t taint;      // Of the address.
  uint32_t path_taint; // Of the way to it.
  bool has_waited;
  Cell value, lock;
} Use;

typedef struct {
  Use *uses;
  Cell content;        // Of shared memory.
  unsigned written_in; // One more than the block.
} Location;

static Location *location_at(TrialRun *run, int64_t address) {
  void **slot = map_slot(run->memory, &run->locations, &address, sizeof address);
  return *slot = *slot ? *slot : NEW(run->memory, Location);
}

static bool is_strong(const Value *access) {
  return access->order != ORDER_WEAK || access->access & (ACCESS_BYPASSES_L1 | ACCESS_UNTYPED);
}

static bool is_atomic(const Value *access) {
  return access->order != ORDER_WEAK && !(access->access & ACCESS_VOLATILE);
}

static bool covers(const Value *access, Scope distance) {
  return is_strong(access) && (!is_atomic(access) || access->scope >= distance);
}

static bool is_same_cell(Cell a, Cell b) {
  return a.number == b.number && a.salt == b.salt;
}

static bool store_alike(TrialRun *run, const Use *a, const Use *b) {
  const Value *values[] = {a->access->operands[1], b->access->operands[1]};
  if (values[0] == values[1] && !(values[0]->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK)))
    return true;
  for (size_t i = 0; i < COUNT_OF(values); i++) {
    run->plan->wants_values |= !has_role(run, values[i], ROLE_NEEDED);
    require_value(run->plan, values[i]);
  }
  // A floating-point result is a literal's value only by chance.
  bool is_literal[] = {is_pure(values[0]) && !values[0]->operand_count,
                       is_pure(values[1]) && !values[1]->operand_count};
  if (is_literal[0] != is_literal[1] && values[0]->type.kind == TYPE_FLOAT)
    return false;
  return run->plan->wants_values || (a->value.taint | b->value.taint) & HIDDEN ||
         is_same_cell(a->value, b->value);
}

// Where data picks the threads or the addresses, it may well keep them apart.
static bool data_may_part(const TrialRun *run, const Use *a, const Use *b) {
  const Value *first = a->access, *second = b->access;
  bool is_same_place = same_value(first->operands[0], second->operands[0]);
  bool both_write = is_write(first) && is_write(second);
  if (is_atomic(first) && is_atomic(second))
    return false;
  // Whoever adds to a cell expects others to have added before.
  const Value *store = is_write(first) ? first : second, *load = store == first ? second : first;
  bool accumulates =
      !both_write && is_same_place && store->op == OP_STORE && mentions(store->operands[1], load);
  // Threads that each work out their own cell meet there only by a wrong guess.
  if (both_write && a->taint & b->taint & GUESSED &&
      first->operands[0]->varies & second->operands[0]->varies & VARIES_BY_THREAD)
    return true;
  if (a->taint & b->taint & DATA)
    return !accumulates || !has_role(run, store, ROLE_SHARED);
  return (a->taint | a->path_taint) & CHOSEN && (b->taint | b->path_taint) & CHOSEN &&
         (both_write || is_same_place) && (!accumulates || a->taint & CHOSEN);
}

static bool is_ordered_in_warp(const TrialRun *run, const Use *earlier, const Use *later) {
  const TrialThread *thread = &run->threads[later->threads[0]];
  // A lane that votes or shuffles has what it read before.
  return run->plan->subject->is_always_lockstep || thread->synced_at > earlier->time ||
         (!is_write(earlier->access) && thread->collective_at > earlier->time);
}

static bool is_excused(TrialRun *run, const Use *earlier, const Use *later, Scope distance) {
  const Value *first = earlier->access, *second = later->access;
  bool is_protocol = has_role(run, first, ROLE_PROTOCOL) || has_role(run, second, ROLE_PROTOCOL);
  bool is_locked[] = {has_role(run, first, ROLE_LOCKED), has_role(run, second, ROLE_LOCKED)};
  bool are_atomic = is_atomic(first) && is_atomic(second);
  bool are_covered = covers(first, distance) && covers(second, distance);
  if (is_protocol)
    return !are_atomic || are_covered;
  if (earlier->has_waited || later->has_waited || has_role(run, first, ROLE_PEEK) ||
      has_role(run, second, ROLE_PEEK) || data_may_part(run, earlier, later))
    return true;
  if (is_locked[0] && is_locked[1])
    return are_atomic || run->plan->nests_locks || earlier->lock.taint || later->lock.taint ||
           is_same_cell(earlier->lock, later->lock) || (earlier->taint | later->taint);
  if (distance == SCOPE_WARP && is_ordered_in_warp(run, earlier, later) &&
      (first != second || earlier->time != later->time))
    return true;
  // Volatile does not keep the lanes of a warp in step, nor stand in for a lock or a barrier.
  if (are_covered && (is_atomic(first) || is_atomic(second) ||
                      (!is_locked[0] && !is_locked[1] && !has_role(run, first, ROLE_SHARED) &&
                       distance != SCOPE_WARP && earlier->epoch == later->epoch)))
    return true;
  return first->op == OP_STORE && second->op == OP_STORE && store_alike(run, earlier, later);
}

static void add_conflict(TrialRun *run, const Use *earlier, unsigned other, const Use *later,
                         Scope distance) {
  Arena *arena = run->graph->arena;
  const Use *uses[] = {earlier, later};
  Conflict conflict = {.threads = {{earlier->block, other}, {later->block, later->threads[0]}},
                       .distance = distance,
                       .has_barrier_between = earlier->epoch != later->epoch};
  for (size_t i = 0; i < COUNT_OF(uses); i++) {
    conflict.accesses[i] = uses[i]->access;
    conflict.is_locked[i] = has_role(run, uses[i]->access, ROLE_LOCKED);
    conflict.is_scattered[i] = uses[i]->taint & DATA;
    conflict.is_conditional[i] = uses[i]->path_taint & CHOSEN;
  }
  bool is_swapped = earlier->access->id > later->access->id;
  unsigned key[] = {uses[is_swapped]->access->id, uses[!is_swapped]->access->id, distance};
  void **is_known = map_slot(arena, &run->conflicts, key, sizeof key);
  if (!*is_known)
    PUSH(arena, run->found->conflicts, conflict);
  *is_known = run;
}

static void compare(TrialRun *run, const Use *earlier, const Use *later) {
  unsigned own = later->threads[0];
  bool is_same_block = earlier->block == later->block;
  if ((!is_write(earlier->access) && !is_write(later->access)) ||
      earlier->grid_epoch != later->grid_epoch ||
      (is_same_block ? earlier->epoch != later->epoch : has_role(run, later->access, ROLE_SHARED)))
    return;
  for (unsigned i = 0; i < 2 - (earlier->threads[0] == earlier->threads[1]); i++) {
    unsigned other = earlier->threads[i];
    Scope distance = !is_same_block                         ? SCOPE_DEVICE
                     : other / WARP_SIZE != own / WARP_SIZE ? SCOPE_BLOCK
                                                            : SCOPE_WARP;
    if ((!is_same_block || other != own) && !is_excused(run, earlier, later, distance))
      add_conflict(run, earlier, other, later, distance);
  }
}

static void record_use(TrialRun *run, Location *location, const Use *use) {
  Use *own = NULL;
  for (Use **link = &location->uses; *link;) {
    Use *earlier = *link;
    run->steps_left--;
    bool is_stale = has_role(run, earlier->access, ROLE_SHARED) &&
                    (earlier->block != use->block || earlier->epoch != use->epoch);
    if (earlier->access == use->access && (is_stale || earlier->block == use->block))
      own = earlier;
    else if (is_stale) {
      *link = earlier->next;
      continue;
    }
    if (!is_stale)
      compare(run, earlier, use);
    link = &earlier->next;
  }
  if (own && own->block == use->block && own->time == use->time) {
    own->threads[1] = use->threads[0];
    return;
  }
  if (!own) {
    own = NEW(run->memory, Use);
    own->next = location->uses;
    location->uses = own;
  }
  Use *next = own->next;
  *own = *use;
  own->next = next;
}

// Neighbouring words get rising guesses, as a table of offsets has.
static Cell global_content(TrialRun *run, const Value *load, Cell address) {
  if (address.taint & (DATA | HIDDEN | CHOSEN) || load->operands[0]->varies & VARIES_BY_THREAD ||
      load->type.kind == TYPE_FLOAT || load->order != ORDER_WEAK)
    return data_cell(run, load, scrambled((uint64_t)address.number, address.salt),
                     address.taint & HIDDEN);
  if (!(load->operands[0]->varies & VARIES_BY_BLOCK) || load->type.kind != TYPE_INTEGER ||
      has_role(run, load, ROLE_POINTER))
    return guessed_cell(run, load, (uint64_t)address.number);
  Cell cell = guessed_cell(run, load, (uint64_t)address.number);
  int64_t word = (address.number & OFFSET_MASK) / 4 % GUESS_SPACING;
  cell.number = (word + 1) * GUESS_SPACING + cell.number % (GUESS_SPACING / 2);
  return cell;
}

// Stores at addresses that are data may have changed any cell of an array.
static Cell shared_content(TrialRun *run, const Value *load, Cell address) {
  const Location *location = map_get(&run->locations, &address.number, sizeof address.number);
  bool is_written = location && location->written_in == run->block + 1;
  if (!is_written || address.taint & (DATA | HIDDEN) || load->type.kind == TYPE_FLOAT)
    return data_cell(run, load, scrambled((uint64_t)address.number, address.salt + run->epoch),
                     address.taint & HIDDEN || (!is_written && !(address.taint & DATA)) ? HIDDEN
                                                                                        : 0);
  Cell cell = location->content;
  cell.taint |= address.taint | (load->operands[0]->varies & VARIES_BY_THREAD ? DATA : 0U);
  return cell;
}

// Every thread gets the lock that it asks for. Tickets lie far from each other and from all else.
static Cell result_of(TrialRun *run, const Value *access, Cell address, unsigned thread) {
  const Lock *lock = run->plan->locks[access->id];
  if (lock)
    return cell_of(column_of(run, lock->free), thread);
  if (access->op == OP_LOAD)
    return (has_role(run, access, ROLE_SHARED) ? shared_content : global_content)(run, access,
                                                                                  address);
  uint64_t seed = scrambled(run->block * LARGEST_BLOCK + thread, run->now);
  Cell ticket = data_cell(run, access, seed, 0);
  ticket.number = (int64_t)(seed & (INT32_MAX >> 2)) + (INT32_MAX >> 2);
  return ticket;
}

bool is_bounded_by_data(const TrialPlan *plan, const Value *access) {
  EACH (known, plan->bounded_by_data)
    if ((*known)->place.span->line == access->place.span->line &&
        (*known)->place.span->file == access->place.span->file)
      return true;
  return false;
}

static void watch(TrialRun *run, Value *access, Cell address, unsigned index) {
  const TrialThread *thread = &run->threads[index];
  uint32_t path_taint = run->path_taint[index];
  bool is_before_object = (address.number & OFFSET_MASK) > OFFSET_MASK / 2;
  if (path_taint & CHOSEN && !address.taint && is_before_object &&
      has_role(run, access, ROLE_SHARED) && !is_bounded_by_data(run->plan, access))
    PUSH(run->graph->arena, run->plan->bounded_by_data, access);
  if (address.taint & HIDDEN || !is_in_bounds(run, access, address, index))
    return;
  bool has_value = access->op == OP_STORE && has_role(run, access->operands[1], ROLE_NEEDED);
  bool has_waited =
      thread->has_waited || (thread->has_ticket && !has_role(run, access, ROLE_SHARED));
  Use use = {NULL,           access,        run->block, run->epoch, run->grid_epoch,     run->now,
             {index, index}, address.taint, path_taint, has_waited, .lock = thread->lock};
  if (is_write(access))
    use.value = has_value ? cell_of(column_of(run, access->operands[1]), index)
                          : data_cell(run, access, run->now, access->op == OP_STORE ? HIDDEN : 0);
  Location *location = location_at(run, address.number);
  if (!(path_taint & HIDDEN) && !thread->is_lost)
    record_use(run, location, &use);
  if (is_write(access) && has_role(run, access, ROLE_SHARED)) {
    location->content = use.value;
    location->content.taint |= path_taint & (CHOSEN | HIDDEN);
    location->written_in = run->block + 1;
  }
}

// A leader waits, and locks, for its whole block.
static void pass_to_block(TrialRun *run, const Value *access) {
  if (run->plan->locks[access->id]) {
    const Column *words = column_of(run, access->operands[0]);
    Cell last = {0};
    EACH_RUNNING (thread, run)
      last = cell_of(words, thread);
    for (unsigned thread = 0; thread < run->size; thread++)
      run->threads[thread].lock =
          holds_thread(&run->running, thread) ? cell_of(words, thread) : last;
  }
  bool is_global_ticket =
      access->op == OP_ATOMIC && !has_role(run, access, ROLE_SHARED | ROLE_PROTOCOL);
  if (has_role(run, access, ROLE_WAITS))
    for (unsigned thread = 0; thread < run->size; thread++)
      *(is_global_ticket ? &run->threads[thread].has_ticket : &run->threads[thread].has_waited) =
          true;
}

void run_access(TrialRun *run, Value *access) {
  note_progress(run);
  if (has_role(run, access, ROLE_WATCHED | ROLE_NEEDED)) {
    const Column *addresses = column_of(run, access->operands[0]);
    bool gives_result = access->op != OP_STORE && has_role(run, access, ROLE_NEEDED);
    bool is_uniform = addresses->is_uniform && access->op == OP_LOAD && !access->block->loop &&
                      !run->plan->locks[access->id];
    if (gives_result && is_uniform)
      set_uniform(run, access, result_of(run, access, addresses->cells[0], 0));
    Cell *results = gives_result && !is_uniform ? spread(run, access) : NULL;
    run->steps_left -= (int64_t)STEPS_OF_AN_ACCESS * (run->end - run->begin);
    EACH_RUNNING (thread, run) {
      if (results)
        results[thread] = result_of(run, access, cell_of(addresses, thread), thread);
      if (has_role(run, access, ROLE_WATCHED))
        watch(run, access, cell_of(addresses, thread), thread);
    }
  }
  pass_to_block(run, access);
}
