// Decides which accesses a trial watches, and which values it must compute for that.
#include "analyzer/facts/handoffs.h"
#include "analyzer/facts/sharing.h"
#include "analyzer/trial/run.h"

static bool is_shared(const Subject *subject, const Value *access) {
  return space_of(subject, access->operands[0]) == SPACE_SHARED;
}

static void require_stores(TrialPlan *plan, MemoryObject *object) {
  if (object->is_read_back)
    return;
  object->is_read_back = true;
  EACH (write, object->accesses) {
    if (!is_write(*write))
      continue;
    plan->roles[(*write)->id] |= ROLE_READ_BACK;
    require_value(plan, (*write)->operands[0]);
    if ((*write)->op == OP_STORE && (*write)->type.kind != TYPE_FLOAT)
      require_value(plan, (*write)->operands[1]);
  }
}

// Floating-point values are left out where they pass through memory: they seldom steer a thread,
// and they are most of the work.
void require_value(TrialPlan *plan, const Value *value) {
  if (plan->roles[value->id] & ROLE_NEEDED)
    return;
  plan->roles[value->id] |= ROLE_NEEDED;
  if (value->op == OP_MIX)
    plan->intrinsics[value->id] = intrinsic_of(value);
  EACH_OPERAND (operand, value)
    if (is_access(value) ? operand == value->operands
                         : value->op != OP_CALL && value->op != OP_UNKNOWN)
      require_value(plan, *operand);
  if (value->op == OP_LOAD && value->type.kind != TYPE_FLOAT && is_shared(plan->subject, value))
    require_stores(plan, plan->objects[value->id]);
}

static void mark_pointer(TrialPlan *plan, Value *address) {
  Value *root = address_root(address);
  if (plan->roles[root->id] & ROLE_POINTER)
    return;
  plan->roles[root->id] |= ROLE_POINTER;
  for (unsigned i = root->op == OP_SELECT;
       (root->op == OP_SELECT || root->op == OP_PHI) && i < root->operand_count; i++)
    mark_pointer(plan, root->operands[i]);
}

// Looks through the thread's own arrays for the loads that an index is.
static void mark_table_index(TrialPlan *plan, Value *index) {
  index = without_casts(index);
  if (plan->roles[index->id] & ROLE_TABLE_INDEX)
    return;
  plan->roles[index->id] |= ROLE_TABLE_INDEX;
  if (index->op == OP_MEMBER && index->operands[1]->op != OP_NAME)
    mark_table_index(plan, index->operands[0]);
  bool is_array = index->op == OP_WITH || index->op == OP_AGGREGATE;
  for (unsigned i = 0; (is_array || (index->op == OP_PHI && index->type.kind == TYPE_OTHER)) &&
                       i < index->operand_count;
       i += 1U + is_array)
    mark_table_index(plan, index->operands[i]);
}

// In `row[label]`, any label that the data holds is a cell that some thread of the block works on.
static void mark_cell_pick(TrialPlan *plan, const Value *access) {
  const Value *cell = access->operands[0];
  if (cell->op != OP_OFFSET || cell->varies & VARIES_BY_THREAD)
    return;
  Value *index = without_casts(cell->operands[1]);
  for (unsigned side = 0; side < (index->op == OP_ADD ? 2U : 1U); side++) {
    const Value *pick = index->op == OP_ADD ? without_casts(index->operands[side]) : index;
    const Value *row = index->op == OP_ADD ? index->operands[!side] : cell->operands[0];
    if (pick->op == OP_LOAD && !pick->last_use && row->varies & VARIES_BY_BLOCK &&
        !(row->varies & VARIES_WITH_REPEATS))
      plan->roles[pick->id] |= ROLE_PICKS_CELL;
  }
}

// Reads alone cannot conflict, nor can atomics that reach the whole device.
static void watch_object(TrialPlan *plan, const MemoryObject *object) {
  bool is_written = false, is_all_atomic = true;
  EACH (access, object->accesses) {
    is_written |= is_write(*access);
    is_all_atomic &= is_atomic(*access) && (*access)->scope >= SCOPE_DEVICE;
  }
  EACH (access, object->accesses)
    if (is_written && !is_all_atomic && (*access)->queue != PTX_MBARRIER_QUEUE)
      plan->roles[(*access)->id] |= ROLE_WATCHED;
}

static void mark_protocols(TrialPlan *plan) {
  Subject *subject = plan->subject;
  EACH (wait, subject->waits) {
    plan->waits[wait->loop->header->id] = wait->can_progress ? NULL : wait;
    EACH (poll, wait->polls) {
      const Lock *lock = lock_awaited_by(subject, wait, poll->read);
      if (!is_weak_read(poll->read) || !wait->can_progress)
        plan->roles[poll->read->id] |=
            ROLE_PROTOCOL | (!lock || lock->is_turnstile ? ROLE_WAITS : 0);
    }
  }
  // Whatever sets a polled word is part of the wait, which has rules of its own.
  EACH (wait, subject->waits)
    EACH (poll, wait->polls)
      EACH (write, subject->writes)
        if (!wait->can_progress && (*write)->order != ORDER_WEAK &&
            same_value((*write)->operands[0], poll->read->operands[0]))
          plan->roles[(*write)->id] |= ROLE_PROTOCOL;
  EACH (lock, subject->locks) {
    plan->locks[lock->acquire->id] = lock;
    plan->roles[lock->acquire->id] |= ROLE_PROTOCOL;
    EACH (write, subject->writes)
      if (gives_lock_to(subject, *write, lock->acquire))
        plan->roles[lock->acquire->id] |= ROLE_WAITS;
    require_value(plan, lock->acquire);
    require_value(plan, lock->free);
    Values section = accesses_under(subject, lock);
    EACH (access, section) {
      plan->nests_locks |= plan->roles[(*access)->id] & ROLE_LOCKED;
      plan->roles[(*access)->id] |=
          plan->roles[(*access)->id] & ROLE_LOCKED ? ROLE_TWICE_LOCKED : ROLE_LOCKED;
    }
    EACH (release, lock->releases)
      plan->roles[(*release)->id] |= ROLE_PROTOCOL;
  }
}

// Going backwards, keeps for each address what checks it again later.
static void mark_peeks(TrialPlan *plan, const MemoryObject *object) {
  enum { BY_SWAP = 1, BY_ATOMIC_OR_LOCK = 2 };
  Arena *arena = plan->subject->graph->arena;
  Map later_checks = {0};
  for (size_t i = object->accesses.count; i--;) {
    const Value *access = object->accesses.items[i], *address = access->operands[0]->twin;
    bool is_locked = plan->roles[access->id] & ROLE_LOCKED;
    const unsigned *checks = map_get(&later_checks, &address, sizeof address);
    if (access->op == OP_LOAD && !is_locked && checks && (*checks & BY_SWAP || access->last_use))
      plan->roles[access->id] |= ROLE_PEEK;
    if (access->op != OP_ATOMIC && (access->op != OP_LOAD || !is_locked))
      continue;
    unsigned **slot = (unsigned **)map_slot(arena, &later_checks, &address, sizeof address);
    *slot = *slot ? *slot : NEW(arena, unsigned);
    **slot |= access->update == UPDATE_CAS ? BY_SWAP : BY_ATOMIC_OR_LOCK;
  }
}

// A strong read that steers the thread may be the end of a hand-off.
static void mark_access(TrialPlan *plan, Value *access) {
  uint16_t *roles = &plan->roles[access->id];
  mark_pointer(plan, access->operands[0]);
  *roles |= is_shared(plan->subject, access) ? ROLE_SHARED : 0;
  if (access->last_use && !(*roles & ROLE_PROTOCOL) &&
      (access->op == OP_ATOMIC || (!is_weak_read(access) && !(access->access & ACCESS_VOLATILE)))) {
    *roles |= ROLE_WAITS;
    if (access->op == OP_ATOMIC)
      PUSH(plan->subject->graph->arena, plan->draws, access);
  }
  if (!(*roles & ROLE_WATCHED))
    return;
  require_value(plan, access->operands[0]);
  for (Value *step = access->operands[0]; is_address_step(step); step = step->operands[0])
    if (step->op == OP_ELEMENT && *roles & ROLE_SHARED && !is_dynamic_shared(address_root(step)))
      mark_table_index(plan, step->operands[1]);
  if (!(*roles & ROLE_SHARED)) {
    plan->watches_global = true;
    mark_cell_pick(plan, access);
  }
}

static void mark_sync(TrialPlan *plan, const Value *sync) {
  bool is_barrier = sync->op == OP_BARRIER;
  for (unsigned i = 0; i < sync->operand_count; i++)
    if (!is_barrier ? i != 1 : sync->scope == SCOPE_WARP || i != BARRIER_PREDICATE)
      require_value(plan, sync->operands[i]);
  plan->syncs_grid |= is_barrier && sync->scope == SCOPE_DEVICE;
  plan->has_barrier |= is_barrier && sync->scope >= SCOPE_BLOCK;
  plan->splits_roles |= is_barrier && sync->name && sync->block->controllers.count;
}

static bool may_signal(const TrialPlan *plan, const Value *instruction) {
  if (instruction->op == OP_BARRIER)
    return instruction->name || instruction->scope == SCOPE_CLUSTER;
  if (!is_write(instruction))
    return instruction->op == OP_UNKNOWN || instruction->op == OP_CALL ||
           (instruction->op == OP_OPAQUE && instruction->name);
  bool is_polled = false;
  EACH (wait, plan->subject->waits)
    EACH (poll, wait->polls)
      is_polled |= plan->objects[poll->read->id] == plan->objects[instruction->id] &&
                   may_alias(poll->read->operands[0], instruction->operands[0]);
  return is_polled || instruction->order != ORDER_WEAK;
}

// A back edge brings what its header has, so each round serves one more level of loops.
static void look_ahead(TrialPlan *plan) {
  const Graph *graph = plan->subject->graph;
  bool *leads_to_signal = NEW_ARRAY(graph->arena, bool, graph->blocks.count);
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t id = graph->blocks.count; id--;) {
      const Block *block = graph->blocks.items[id];
      bool has_signal = false, has_work = plan->block_roles[id] & BLOCK_HAS_WORK;
      for (unsigned slot = 0; slot < successor_count(block); slot++) {
        has_signal |= leads_to_signal[block->next[slot]->id];
        has_work |= plan->block_roles[block->next[slot]->id] & BLOCK_LEADS_TO_WORK;
      }
      for (size_t i = block->instructions.count; i--;) {
        has_signal = has_signal || may_signal(plan, block->instructions.items[i]);
        plan->roles[block->instructions.items[i]->id] |= has_signal ? ROLE_SIGNAL_AHEAD : 0;
      }
      changed |= has_signal != leads_to_signal[id] ||
                 has_work != !!(plan->block_roles[id] & BLOCK_LEADS_TO_WORK);
      leads_to_signal[id] = has_signal;
      plan->block_roles[id] |= has_work ? BLOCK_LEADS_TO_WORK : 0;
    }
  }
}

static void mark_loops(TrialPlan *plan, const Block *block, unsigned roles) {
  for (const Loop *loop = block->loop; loop; loop = loop->parent)
    plan->block_roles[loop->header->id] |= (uint8_t)roles;
}

static bool has_effect(const TrialPlan *plan, const Block *block) {
  bool found = false;
  EACH (phi, block->phis)
    found |= plan->roles[(*phi)->id] & ROLE_NEEDED;
  EACH (each, block->instructions)
    found |= (*each)->op == OP_UNKNOWN || (*each)->op == OP_CALL ||
             plan->roles[(*each)->id] & (ROLE_NEEDED | ROLE_WAITS | ROLE_PROTOCOL);
  return found;
}

static unsigned count_exits(const Graph *graph, const Loop *loop) {
  unsigned exits = 0;
  for (unsigned id = loop->header->id; id <= loop->last->id; id++) {
    const Block *block = graph->blocks.items[id];
    for (unsigned slot = 0; slot < successor_count(block); slot++)
      exits += !loop_holds(loop, block->next[slot]) && !block->next[slot]->is_doomed;
  }
  return exits;
}

void find_loops_that_matter(TrialPlan *plan) {
  const Graph *graph = plan->subject->graph;
  for (bool changed = true; changed;) {
    changed = false;
    spend(graph, graph->values.count);
    for (size_t id = graph->blocks.count; id--;) {
      const Block *block = graph->blocks.items[id];
      const uint8_t *roles = block->loop ? &plan->block_roles[block->loop->header->id] : NULL;
      if (roles && !(*roles & LOOP_MATTERS) && has_effect(plan, block)) {
        mark_loops(plan, block, LOOP_MATTERS);
        changed = true;
      }
      if (block->end == END_BRANCH && (!roles || *roles & LOOP_MATTERS) &&
          !(plan->roles[block->condition->id] & ROLE_NEEDED)) {
        require_value(plan, block->condition);
        changed = true;
      }
    }
  }
}

static void mark_arguments(TrialPlan *plan, const Value *test) {
  for (unsigned side = 0; side < 2; side++) {
    const Value *argument = without_casts(test->operands[side]), *other = test->operands[!side];
    if (test->op == OP_EQUAL && is_constant(other) && !plan->modes[argument->id] &&
        argument->type.kind != TYPE_POINTER)
      plan->modes[argument->id] = other;
    if (test->op == OP_LESS && side && other->varies & VARIES_BY_THREAD &&
        other->varies & VARIES_BY_BLOCK && !plan->limits[argument->id])
      plan->limits[argument->id] = other;
  }
}

static void mark_async(TrialPlan *plan, Value *work) {
  bool is_on_groups = work->async == PTX_COMMIT || work->async == PTX_AWAIT_GROUPS;
  plan->has_async |= is_access(work);
  plan->has_work |= work->async == PTX_INIT;
  if (is_on_groups)
    require_value(plan, work->operands[ASYNC_NUMBER]);
  if (uses_mbarrier(work)) {
    mark_pointer(plan, work->operands[ASYNC_ADDRESS]);
    require_value(plan, work->operands[ASYNC_ADDRESS]);
  }
  if (is_on_groups || work->async == PTX_INIT || work->async == PTX_PROXY_FENCE)
    mark_loops(plan, work->block, LOOP_MATTERS | (is_on_groups ? LOOP_IS_PIPELINE : 0));
}

static void mark_block(TrialPlan *plan, const Block *block) {
  EACH (each, block->instructions) {
    Value *instruction = *each;
    if (is_access(instruction))
      mark_access(plan, instruction);
    if (is_sync(instruction))
      mark_sync(plan, instruction);
    if (instruction->async)
      mark_async(plan, instruction);
    plan->has_fence |= instruction->op == OP_FENCE;
    unsigned roles = plan->roles[instruction->id];
    if (!is_sync(instruction) && !(roles & ROLE_WATCHED))
      continue;
    plan->has_work = true;
    plan->block_roles[block->id] |= BLOCK_HAS_WORK;
    mark_loops(plan, block,
               LOOP_MATTERS | LOOP_HAS_WORK | (roles & ROLE_SHARED ? LOOP_USES_SHARED : 0));
  }
  plan->branches_by_block |= block->end == END_BRANCH && block->condition->varies & VARIES_BY_BLOCK;
}

static bool tells_threads_apart(const Graph *graph) {
  bool found = uses_special(graph, SPECIAL_LANE) || uses_special(graph, SPECIAL_WARP);
  for (unsigned axis = 0; axis < AXES; axis++)
    found |= uses_special(graph, SPECIAL_THREAD_INDEX + axis);
  return found;
}

TrialPlan plan_trial(Subject *subject) {
  const Graph *graph = subject->graph;
  Arena *arena = graph->arena;
  size_t count = graph->values.count;
  TrialPlan plan = {.subject = subject,
                    .value_count = count,
                    .tells_threads_apart = tells_threads_apart(graph),
                    .roles = NEW_ARRAY(arena, uint16_t, count),
                    .block_roles = NEW_ARRAY(arena, uint8_t, graph->blocks.count),
                    .objects = find_objects(subject),
                    .intrinsics = NEW_ARRAY(arena, const Intrinsic *, count),
                    .locks = NEW_ARRAY(arena, const Lock *, count),
                    .limits = NEW_ARRAY(arena, const Value *, count),
                    .modes = NEW_ARRAY(arena, const Value *, count),
                    .waits = NEW_ARRAY(arena, const Wait *, graph->blocks.count)};
  mark_protocols(&plan);
  EACH_INSTR (access, graph) {
    const MemoryObject *object = plan.objects[(*access)->id];
    if (object && object->accesses.items[0] == *access) {
      watch_object(&plan, object);
      mark_peeks(&plan, object);
    }
  }
  EACH (block, graph->blocks)
    mark_block(&plan, *block);
  if (!plan.has_work)
    return plan;
  look_ahead(&plan);
  EACH (loop, graph->loops)
    if (count_exits(graph, *loop) != 1)
      mark_loops(&plan, (*loop)->header, LOOP_MATTERS);
  find_loops_that_matter(&plan);
  for (size_t id = 0; id < count; id++) {
    const Value *value = graph->values.items[id];
    if ((value->op == OP_EQUAL || value->op == OP_LESS) && plan.roles[id] & ROLE_NEEDED)
      mark_arguments(&plan, value);
    if ((value->op == OP_AND || value->op == OP_XOR) && value->type.kind == TYPE_INTEGER &&
        plan.roles[id] & ROLE_NEEDED)
      plan.wants_powers_of_two |=
          value->varies & VARIES_BY_LAUNCH && !is_constant(value->operands[1]);
  }
  return plan;
}
