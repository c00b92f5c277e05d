// The judge says that two accesses are unordered in this trial. That is a conflict unless another
// rule answers for the pair, or it rests on something that the trial made up, which is a gap.
#include "analyzer/facts/handoffs.h"
#include "analyzer/trial/run.h"

enum { STEPS_OF_A_PAIR = 4, DEEPEST_UPDATE = 8 };

typedef struct {
  const Use *uses[2];
  Value *accesses[2];
  Witness threads[2];
  Scope distance;
} Pair;

static bool either_has(const TrialRun *run, const Pair *pair, unsigned roles) {
  return has_role(run, pair->accesses[0], roles) || has_role(run, pair->accesses[1], roles);
}

static bool both_have(const TrialRun *run, const Pair *pair, unsigned roles) {
  return has_role(run, pair->accesses[0], roles) && has_role(run, pair->accesses[1], roles);
}

static bool are_atomic(const Pair *pair) {
  return is_atomic(pair->accesses[0]) && is_atomic(pair->accesses[1]);
}

// Returns true, so that it can end a test.
static bool leave_open(const TrialRun *run, const Pair *pair, GapKind kind, const char *message) {
  give_up(run, kind, pair->accesses[is_write(pair->accesses[1])]->place, message);
  return true;
}

// A lane that votes or shuffles has what it read before.
static bool is_past_a_collective(const Pair *pair) {
  return pair->distance == SCOPE_WARP && !is_write(pair->accesses[0]) &&
         pair->uses[1]->collective_at > pair->uses[0]->time;
}

// Such accesses make no data race. But they do not keep the lanes of a warp in step, nor stand in
// for a lock or a barrier.
static bool are_volatile_by_design(const TrialRun *run, const Pair *pair) {
  const unsigned strong = ACCESS_VOLATILE | ACCESS_BYPASSES_L1 | ACCESS_UNTYPED;
  return pair->accesses[0]->access & strong && pair->accesses[1]->access & strong &&
         !either_has(run, pair, ROLE_LOCKED | ROLE_SHARED) && pair->distance != SCOPE_WARP &&
         pair->uses[0]->epoch == pair->uses[1]->epoch;
}

static bool are_stores(const Pair *pair) {
  return pair->accesses[0]->op == OP_STORE && pair->accesses[1]->op == OP_STORE;
}

static bool store_one_value(const Pair *pair) {
  return are_stores(pair) && pair->accesses[0]->operands[1] == pair->accesses[1]->operands[1] &&
         !(pair->accesses[0]->operands[1]->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK));
}

// All threads store one value, so each reads what it has stored itself.
static bool reads_own_value(const Pair *pair) {
  const Value *store = pair->accesses[0], *load = pair->accesses[1];
  unsigned parting = VARIES_BY_THREAD | (pair->distance == SCOPE_DEVICE ? VARIES_BY_BLOCK : 0);
  return store->op == OP_STORE && load->op == OP_LOAD &&
         same_value(store->operands[0], load->operands[0]) && stands_before(store, load) &&
         !((store->operands[0]->varies | store->operands[1]->varies) & parting) &&
         dominates(store->block, load->block) && !store->block->loop;
}

static bool store_alike(TrialRun *run, const Pair *pair) {
  if (!are_stores(pair))
    return false;
  const Value *values[] = {pair->accesses[0]->operands[1], pair->accesses[1]->operands[1]};
  if (!pair->uses[0]->values || !pair->uses[1]->values) {
    require_value(run->plan, values[0]);
    require_value(run->plan, values[1]);
    return run->plan->wants_values = true;
  }
  // A result that is no integer has a literal's value only by chance.
  bool is_literal[] = {!values[0]->varies && !values[0]->defined_in && is_pure(values[0]),
                       !values[1]->varies && !values[1]->defined_in && is_pure(values[1])};
  if (is_literal[0] != is_literal[1] &&
      (values[0]->type.kind == TYPE_FLOAT ||
       (values[0]->type.kind == TYPE_OTHER && values[is_literal[0]]->varies & VARIES_BY_THREAD)))
    return false;
  Cell first = cell_of(pair->uses[0]->values, pair->threads[0].thread);
  Cell second = cell_of(pair->uses[1]->values, pair->threads[1].thread);
  // Groups that each keep one copy of what their threads worked out together.
  bool may_agree = first.taint & second.taint & EXCHANGED &&
                   pair->accesses[0] == pair->accesses[1] &&
                   pair->accesses[0]->operands[0]->varies & VARIES_BY_THREAD;
  if ((first.taint | second.taint) & HIDDEN || (may_agree && !is_same_cell(first, second)))
    return leave_open(run, pair, GAP_DATA, "two threads store here, and may store the same");
  return is_same_cell(first, second);
}

static bool may_have_learned(const TrialRun *run, const Pair *pair, unsigned side) {
  return pair->uses[side]->learning & (pair->distance == SCOPE_DEVICE       ? EVER_WAITED
                                       : either_has(run, pair, ROLE_SHARED) ? WAITED
                                                                            : WAITED | DREW_TICKET);
}

// Coverage asks the facts whether the hand-off is sound.
static bool may_be_handed_over(TrialRun *run, const Pair *pair) {
  Value *const *accesses = pair->accesses;
  if (!(may_have_learned(run, pair, 0) && has_role(run, accesses[1], ROLE_SIGNAL_AHEAD)) &&
      !(may_have_learned(run, pair, 1) && has_role(run, accesses[0], ROLE_SIGNAL_AHEAD)))
    return false;
  unsigned key[] = {accesses[0]->id, accesses[1]->id, pair->distance, true};
  void **is_known = map_slot(run->graph->arena, &run->conflicts, key, sizeof key);
  if (!*is_known)
    PUSH(run->graph->arena, run->found->handed_over,
         (Conflict){{accesses[0], accesses[1]}, .distance = pair->distance});
  return (*is_known = run);
}

typedef enum { DRAW_NOT_ASKED, DRAW_NONE, DRAW_OF_ONE, DRAW_OF_SOME } Draw;

// Whether an atomic's result picks the threads that make the access.
static Draw draw_behind(TrialRun *run, const Value *access) {
  const Subject *subject = run->plan->subject;
  uint8_t *known = &run->drawn[access->id];
  if (*known)
    return *known;
  *known = DRAW_NONE;
  Blocks branches =
      run->plan->draws.count ? deciding_branches(subject, access->block) : (Blocks){0};
  EACH (draw, run->plan->draws) {
    const bool *is_derived = derived_from(subject, *draw);
    bool decides = is_derived[access->operands[0]->id];
    EACH (branch, branches)
      decides |= is_derived[(*branch)->condition->id];
    if (decides && *known != DRAW_OF_ONE)
      *known = (*draw)->update == UPDATE_CAS || (*draw)->update == UPDATE_EXCHANGE ||
                       counts_arrivals(subject, *draw)
                   ? DRAW_OF_ONE
                   : DRAW_OF_SOME;
  }
  return *known;
}

// The trial lets any number of threads win a draw.
static bool are_both_drawn(TrialRun *run, const Pair *pair) {
  if (!may_have_learned(run, pair, 0) || !may_have_learned(run, pair, 1))
    return false;
  Draw first = draw_behind(run, pair->accesses[0]), second = draw_behind(run, pair->accesses[1]);
  if (first == DRAW_NONE || second == DRAW_NONE)
    return false;
  return (first == DRAW_OF_ONE && second == DRAW_OF_ONE) ||
         leave_open(run, pair, GAP_DATA,
                    "an atomic's result decides which threads come here, and two may");
}

// Not by way of an address.
static bool is_computed_from(const Value *value, const Value *load, unsigned depth) {
  EACH_OPERAND (operand, value)
    if (depth && is_pure(value) && is_computed_from(*operand, load, depth - 1))
      return true;
  return value == load;
}

// The trial gives all blocks the same guess for a word, although the kernel may change it between.
static bool rests_on_changing_word(const TrialRun *run, const Value *value, unsigned depth) {
  if (value->op == OP_LOAD && has_role(run, value, ROLE_WATCHED) &&
      !has_role(run, value, ROLE_SHARED))
    return true;
  EACH_OPERAND (operand, value)
    if (depth && (is_pure(value) || value->op == OP_PHI) &&
        rests_on_changing_word(run, *operand, depth - 1))
      return true;
  return false;
}

// Where data picks the threads or the addresses, it may well keep them apart.
static bool data_may_part(const TrialRun *run, const Pair *pair) {
  const Value *first = pair->accesses[0], *second = pair->accesses[1];
  const Use *a = pair->uses[0], *b = pair->uses[1];
  bool is_same_place = same_value(first->operands[0], second->operands[0]);
  bool both_write = is_write(first) && is_write(second);
  if (are_atomic(pair))
    return false;
  // Whoever adds to a cell expects others to have added before.
  const Value *store = is_write(first) ? first : second, *load = store == first ? second : first;
  bool accumulates = !both_write && is_same_place && store->op == OP_STORE &&
                     is_computed_from(store->operands[1], load, DEEPEST_UPDATE);
  // Threads that each work out their own cell meet there only by a wrong guess.
  if (both_write && a->taint & b->taint & GUESSED && !run->variation.size &&
      first->operands[0]->varies & second->operands[0]->varies & VARIES_BY_THREAD)
    return leave_open(run, pair, GAP_SHAPE,
                      "two threads store to one place for the sizes that were guessed");
  bool may_part = a->taint & b->taint & DATA
                      ? !accumulates || has_owner_by_key(run->plan->subject, store)
                      : (a->taint | a->path_taint) & CHOSEN &&
                            (b->taint | b->path_taint) & CHOSEN && (both_write || is_same_place) &&
                            (!accumulates || a->taint & CHOSEN);
  may_part |= both_write && pair->distance == SCOPE_DEVICE &&
              rests_on_changing_word(run, first->operands[0], DEEPEST_UPDATE);
  return may_part &&
         leave_open(run, pair, GAP_DATA, "only the data keeps two threads from meeting here");
}

static bool may_share_a_lock(const TrialRun *run, const Pair *pair) {
  const Use *a = pair->uses[0], *b = pair->uses[1];
  if (!both_have(run, pair, ROLE_LOCKED))
    return false;
  bool is_shared = are_atomic(pair);
  for (unsigned i = 0; i < 2; i++)
    for (unsigned j = 0; j < 2; j++)
      is_shared |= (!i || a->locks[i].number) && (!j || b->locks[j].number) &&
                   a->locks[i].number == b->locks[j].number;
  if (is_shared)
    return true;
  return (run->plan->nests_locks || a->locks[0].taint || b->locks[0].taint || a->taint ||
          b->taint) &&
         leave_open(run, pair, GAP_DATA,
                    "whether two threads hold the same lock here is not known");
}

// The compiler reads only those fields of a copied struct that are used.
static bool meet_in_an_unused_field(const TrialRun *run, const Pair *pair) {
  bool side = pair->accesses[1]->op == OP_LOAD;
  const Value *load = pair->accesses[side], *field = pair->accesses[!side]->operands[0];
  if (load->op != OP_LOAD || field->op != OP_FIELD || field->number ||
      load->number <= pair->accesses[!side]->number)
    return false;
  bool is_taken_apart = false;
  EACH (user, run->graph->values) {
    EACH_OPERAND (operand, *user) {
      if (*operand == load &&
          ((*user)->op != OP_MEMBER || (*user)->operands[1] == field->operands[1]))
        return false;
      is_taken_apart |= *operand == load;
    }
  }
  return is_taken_apart && address_root(load->operands[0]) == address_root((Value *)field) &&
         field->operands[0]->number == load->number;
}

// The compiler drops a read that nothing uses, as when a tile is mapped to a constant in place. The
// store that follows it answers for the cell.
static bool is_overwritten_unused(const TrialRun *run, const Value *load) {
  if (load->op != OP_LOAD || load->last_use || !is_weak_read(load))
    return false;
  EACH (user, run->graph->values)
    EACH_OPERAND (operand, *user)
      if (*operand == load)
        return false;
  EACH (later, load->block->instructions)
    if ((*later)->op == OP_STORE && (*later)->position > load->position &&
        same_value((*later)->operands[0], load->operands[0]))
      return true;
  return false;
}

// How many rows one block takes is a matter between the kernel and its launch.
static bool needs_guessed_rows(const TrialRun *run, const Pair *pair) {
  const LaunchShape *launched = run->plan->subject->shape;
  return pair->distance == SCOPE_DEVICE && !run->ground && !(launched && launched->block[1]) &&
         (pair->threads[0].thread >= run->block_size[0] ||
          pair->threads[1].thread >= run->block_size[0]) &&
         leave_open(run, pair, GAP_SHAPE, "two blocks meet here for the shape that was guessed");
}

// An argument may tell the kernel that it has just one block, and then the guesses disagree.
static bool needs_guessed_grid(const TrialRun *run, const Pair *pair) {
  const LaunchShape *launched = run->plan->subject->shape;
  return pair->distance == SCOPE_DEVICE && are_stores(pair) &&
         pair->accesses[0] == pair->accesses[1] && !(launched && launched->grid[0]) &&
         (run->variation.setting || pair->uses[0]->path_taint & GUESSED) &&
         leave_open(run, pair, GAP_SHAPE, "two blocks store here for the sizes that were guessed");
}

static bool is_set_aside(TrialRun *run, const Pair *pair) {
  // The words of waits and locks have rules of their own, and a peek is checked again.
  if (either_has(run, pair, ROLE_PROTOCOL))
    return !are_atomic(pair);
  if (either_has(run, pair, ROLE_PEEK) || may_share_a_lock(run, pair))
    return true;
  bool are_locked = both_have(run, pair, ROLE_LOCKED);
  if (!are_locked && (is_past_a_collective(pair) || are_volatile_by_design(run, pair) ||
                      store_one_value(pair) || reads_own_value(pair)))
    return true;
  return are_both_drawn(run, pair) || may_be_handed_over(run, pair) || data_may_part(run, pair) ||
         needs_guessed_rows(run, pair) ||
         (!are_locked && (store_alike(run, pair) || needs_guessed_grid(run, pair)));
}

// A proxy fence may be for one memory space alone.
static bool may_be_fenced(const TrialRun *run, const Pair *pair) {
  if (!is_access(pair->accesses[0]) ||
      space_of(run->plan->subject, pair->accesses[0]->operands[0]) != SPACE_UNKNOWN)
    return false;
  EACH_INSTR (each, run->graph)
    if ((*each)->async == PTX_PROXY_FENCE && (*each)->number != PTX_SPACE_GENERIC)
      return true;
  return false;
}

static bool is_async_set_aside(TrialRun *run, const Pair *pair, const Race *race) {
  if (race->cause == CAUSE_NO_PROXY_FENCE && may_be_fenced(run, pair))
    return leave_open(run, pair, GAP_ADDRESS, "which memory this pointer leads to is not known");
  if (may_be_ordered_unseen(run, pair->uses, race))
    return leave_open(run, pair, GAP_BARRIER, "only an mbarrier or a call may order this");
  return is_access(pair->accesses[0]) && data_may_part(run, pair);
}

void weigh_conflict(TrialRun *run, const Use *const uses[2], const Race *race, Conflict conflict) {
  const Witness threads[] = {{race->first.block, race->first.thread},
                             {race->second.block, race->second.thread}};
  Pair pair = {{uses[0], uses[1]},
               {uses[0]->access, uses[1]->access},
               {threads[0], threads[1]},
               threads[0].block != threads[1].block                             ? SCOPE_DEVICE
               : threads[0].thread / WARP_SIZE != threads[1].thread / WARP_SIZE ? SCOPE_BLOCK
                                                                                : SCOPE_WARP};
  bool is_swapped = pair.accesses[0]->id > pair.accesses[1]->id;
  unsigned key[] = {pair.accesses[is_swapped]->id, pair.accesses[!is_swapped]->id, pair.distance};
  run->steps_left -= STEPS_OF_A_PAIR;
  if (map_get(&run->conflicts, key, sizeof key) ||
      (has_own_rule(&conflict) ? is_async_set_aside(run, &pair, race) : is_set_aside(run, &pair)))
    return;
  if (!has_own_rule(&conflict) &&
      (meet_in_an_unused_field(run, &pair) || is_overwritten_unused(run, pair.accesses[0]) ||
       is_overwritten_unused(run, pair.accesses[1]))) {
    *map_slot(run->graph->arena, &run->conflicts, key, sizeof key) = run;
    return;
  }
  conflict.distance = pair.distance;
  conflict.has_barrier_between = uses[0]->epoch != uses[1]->epoch;
  conflict.is_certain = run->knows_shape && !run->variation.setting && !run->variation.size;
  Value *first = pair.accesses[0], *second = pair.accesses[1];
  conflict.is_in_one_pass = first->block == second->block &&
                            uses[1]->time - uses[0]->time == second->position - first->position;
  conflict.needs_repeats = uses[0]->taint & uses[1]->taint & DATA && !are_atomic(&pair) &&
                           !both_have(run, &pair, ROLE_LOCKED) &&
                           !may_expect_repeats(run, is_write(first) ? first : second);
  for (unsigned side = 0; side < 2; side++) {
    conflict.accesses[side] = pair.accesses[side];
    conflict.threads[side] = threads[side];
    conflict.is_locked[side] = has_role(run, pair.accesses[side], ROLE_LOCKED);
    conflict.is_scattered[side] = uses[side]->taint & DATA;
    conflict.is_conditional[side] = uses[side]->path_taint & CHOSEN;
    conflict.rests_on_sizes |= uses[side]->taint & GUESSED;
    conflict.is_certain &= !uses[side]->taint && !(uses[side]->path_taint & CHOSEN);
  }
  PUSH(run->graph->arena, run->found->conflicts, conflict);
  *map_slot(run->graph->arena, &run->conflicts, key, sizeof key) = run;
}
