// Finds where a barrier would order each conflict. One that serves several is placed once.
#include "analyzer/trial/run.h"

// Whether a path leads from the first access to the second that avoids the place and every barrier.
static bool is_bypassed(const Graph *graph, const MissingBarrier *barrier,
                        const Conflict *conflict) {
  Arena scratch = {0};
  const Value *first = conflict->accesses[0], *second = conflict->accesses[1];
  bool *is_seen = NEW_ARRAY(&scratch, bool, graph->blocks.count), is_reached = false;
  Blocks queue = {0};
  PUSH(&scratch, queue, first->block);
  size_t steps = 0;
  for (size_t i = 0; i < queue.count && !is_reached; i++) {
    const Block *block = queue.items[i];
    bool is_open = true;
    for (size_t at = i ? 0 : first->position + 1; is_open && at <= block->instructions.count;
         at++) {
      const Value *each = at < block->instructions.count ? block->instructions.items[at] : NULL;
      is_open = !(block == barrier->block && at == barrier->position) &&
                !(each && each->op == OP_BARRIER && !each->name && each->scope >= barrier->scope);
      is_reached |= is_open && each == second && (i || conflict->is_in_one_pass);
      steps++;
    }
    for (unsigned slot = 0; is_open && slot < successor_count(block); slot++) {
      if (!is_seen[block->next[slot]->id])
        PUSH(&scratch, queue, block->next[slot]);
      is_seen[block->next[slot]->id] = true;
    }
  }
  arena_free(&scratch);
  spend(graph, steps);
  return is_reached;
}

static bool is_run_by_all(const Subject *subject, const Block *block) {
  Blocks branches = deciding_branches(subject, block);
  EACH (branch, branches)
    if ((*branch)->condition->varies & VARIES_BY_THREAD && !(*branch)->next[0]->is_doomed &&
        !(*branch)->next[1]->is_doomed)
      return false;
  return true;
}

static bool lies_within(const Frame *inner, const Frame *outer) {
  while (inner && inner != outer)
    inner = inner->caller;
  return inner;
}

// A helper that holds only the second access is not at fault, so its call stands for it.
static Place in_common_frame(Place place, const Value *first) {
  while (!lies_within(first->place.frame, place.frame) || is_in_library_code(place)) {
    if (!place.frame->caller)
      break;
    place = (Place){place.frame->called_at, place.frame->caller};
  }
  return place;
}

// Other callers of a helper may bring only some threads, unless it has a barrier already.
static bool may_hold_barrier(const Graph *graph, const Frame *frame, Scope scope) {
  bool found = !frame->caller;
  EACH_INSTR (each, graph)
    found = found || ((*each)->op == OP_BARRIER && (*each)->scope >= scope &&
                      lies_within((*each)->place.frame, frame));
  return found;
}

// Just before the second access, or before the tests and loops round it. NULL if none would help.
static MissingBarrier *barrier_for(const Subject *subject, const Conflict *conflict, Scope scope) {
  const Value *first = conflict->accesses[0], *second = conflict->accesses[1];
  if ((first == second && conflict->is_in_one_pass) ||
      !is_bypassed(subject->graph, &(MissingBarrier){.scope = SCOPE_SYSTEM}, conflict))
    return NULL;
  MissingBarrier *best = NEW(subject->graph->arena, MissingBarrier);
  *best = (MissingBarrier){second->block, second->position, second->place, .scope = scope};
  for (const Block *block = second->block; block; block = block->dominator) {
    best->is_run_by_all = block == best->block && is_run_by_all(subject, block);
    const Block *above = block->dominator;
    if (!above || (best->is_run_by_all && (!block->loop || loop_holds(block->loop, first->block))))
      break;
    MissingBarrier higher = {above, above->instructions.count,
                             is_header(block) ? block->loop_place : above->end_place, best->scope,
                             .precedes_loop = is_header(block)};
    if (is_bypassed(subject->graph, &higher, conflict))
      break;
    if (higher.place.span && (higher.precedes_loop || !ends_its_loop(above)))
      *best = higher;
  }
  best->place = in_common_frame(best->place, first);
  best->is_run_by_all &= may_hold_barrier(subject->graph, best->place.frame, best->scope);
  return best;
}

static bool lacks_barrier(const Conflict *conflict, Scope scope) {
  return !has_own_rule(conflict) && conflict->distance == scope && !conflict->barrier &&
         !conflict->is_locked[0] && !conflict->is_locked[1];
}

// The conflict that ends first has the barrier that others most likely share.
static Conflict *earliest_unplaced(Trial *trial, Scope scope, const bool *is_done) {
  Conflict *earliest = NULL;
  EACH (conflict, trial->conflicts)
    if (lacks_barrier(conflict, scope) && !is_done[conflict - trial->conflicts.items] &&
        (!earliest || stands_before(conflict->accesses[1], earliest->accesses[1])))
      earliest = conflict;
  return earliest;
}

// A little earlier, a barrier of the block may order a conflict within a warp too.
static const MissingBarrier *most_useful_barrier(const Subject *subject, const Trial *trial,
                                                 const Conflict *conflict) {
  const MissingBarrier *best = barrier_for(subject, conflict, conflict->distance);
  const Value *end = conflict->accesses[1];
  EACH (other, trial->conflicts) {
    if (!best || best->scope != SCOPE_BLOCK || !lacks_barrier(other, SCOPE_WARP) ||
        (other->is_in_one_pass && other->accesses[0] == other->accesses[1]) ||
        !stands_before(other->accesses[1], end))
      continue;
    const MissingBarrier *earlier = barrier_for(subject, other, SCOPE_BLOCK);
    if (earlier->is_run_by_all && !is_bypassed(subject->graph, earlier, conflict)) {
      best = earlier;
      end = other->accesses[1];
    }
  }
  return best;
}

void place_barriers(const Subject *subject, Trial *trial) {
  bool *is_done = NEW_ARRAY(subject->graph->arena, bool, trial->conflicts.count);
  for (Scope scope = SCOPE_BLOCK; scope >= SCOPE_WARP; scope--) {
    for (Conflict *next; (next = earliest_unplaced(trial, scope, is_done));) {
      is_done[next - trial->conflicts.items] = true;
      const MissingBarrier *barrier = next->barrier = most_useful_barrier(subject, trial, next);
      EACH (other, trial->conflicts)
        if (barrier && (lacks_barrier(other, scope) || lacks_barrier(other, SCOPE_WARP)) &&
            !(other->accesses[0] == other->accesses[1] && other->is_in_one_pass) &&
            !is_bypassed(subject->graph, barrier, other) &&
            is_bypassed(subject->graph, &(MissingBarrier){.scope = scope}, other))
          other->barrier = barrier;
    }
  }
}
