// Decides which accesses a trial watches, and which values it must compute for that.
#include "analyzer/facts/handoffs.h"
#include "analyzer/facts/sharing.h"
#include "analyzer/trial/run.h"

static bool is_shared(const Subject *subject, const Value *access) {
  return space_of(subject, access->operands[0]) == SPACE_SHARED;
}

// Floating-point values are left out where they pass through memory: they seldom steer a thread,
// and they are most of the work.
void require_value(TrialPlan *plan, const Value *value) {
  if (plan->roles[value->id] & ROLE_NEEDED)
    return;
  plan->roles[value->id] |= ROLE_NEEDED;
  EACH_OPERAND (operand, value)
    if (value->op != OP_AGGREGATE && (!is_access(value) || operand == value->operands))
      require_value(plan, *operand);
  if (value->op != OP_LOAD || value->type.kind == TYPE_FLOAT || !is_shared(plan->subject, value))
    return;
  spend(plan->subject->graph, plan->subject->writes.count);
  EACH (write, plan->subject->writes)
    if ((*write)->op == OP_STORE && may_alias((*write)->operands[0], value->operands[0]))
      require_value(plan, (*write)->operands[1]);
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

static bool is_narrow(const Value *access) {
  return access->order != ORDER_WEAK && !(access->access & ACCESS_VOLATILE) &&
         access->scope <= SCOPE_CLUSTER;
}

// Plain stores to global memory alone, and atomics alone, make no fault that a rule knows.
static bool may_conflict(const Subject *subject, const Value *write, const Value *other) {
  bool is_harmless = write->op == other->op && (write->op == OP_ATOMIC || !subject->locks.count);
  return (is_shared(subject, write) || !is_harmless || is_narrow(write) || is_narrow(other)) &&
         may_alias(write->operands[0], other->operands[0]);
}

static bool is_watched(const Subject *subject, const Value *write, TrialPlan *plan) {
  bool found = false;
  spend(subject->graph, subject->graph->values.count / 4);
  EACH_INSTR (other, subject->graph) {
    if (!is_access(*other) || !may_conflict(subject, write, *other))
      continue;
    if (!plan)
      return true;
    plan->roles[(*other)->id] |= ROLE_WATCHED;
    found = true;
  }
  return found;
}

static bool is_sync(const Value *instruction) {
  return instruction->op == OP_BARRIER || instruction->op == OP_COLLECTIVE;
}

bool deserves_trial(const Subject *subject) {
  EACH_INSTR (instruction, subject->graph)
    if (is_sync(*instruction))
      return true;
  EACH (write, subject->writes)
    if (is_watched(subject, *write, NULL))
      return true;
  return false;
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
      plan->roles[(*access)->id] |= ROLE_LOCKED;
    }
    EACH (release, lock->releases)
      plan->roles[(*release)->id] |= ROLE_PROTOCOL;
  }
}

static bool is_checked_again(const TrialPlan *plan, const Value *read) {
  spend(plan->subject->graph, plan->subject->graph->values.count / 4);
  EACH_INSTR (each, plan->subject->graph) {
    const Value *later = *each;
    if (!is_access(later) || !stands_before(read, later) ||
        !same_value(later->operands[0], read->operands[0]))
      continue;
    if (later->op == OP_ATOMIC
            ? later->update == UPDATE_CAS || read->last_use
            : later->op == OP_LOAD && read->last_use && plan->roles[later->id] & ROLE_LOCKED)
      return true;
  }
  return false;
}

// A strong read that steers the thread may be the end of a hand-off.
static void mark_access(TrialPlan *plan, Value *access) {
  uint8_t *roles = &plan->roles[access->id];
  mark_pointer(plan, access->operands[0]);
  *roles |= is_shared(plan->subject, access) ? ROLE_SHARED : 0;
  if (access->last_use && !(*roles & ROLE_PROTOCOL) &&
      (access->op == OP_ATOMIC || (!is_weak_read(access) && !(access->access & ACCESS_VOLATILE))))
    *roles |= ROLE_WAITS;
  if (!(*roles & ROLE_WATCHED))
    return;
  require_value(plan, access->operands[0]);

  plan->watches_global |= !(*roles & ROLE_SHARED);
  if (access->op == OP_LOAD && !(*roles & ROLE_LOCKED) && is_checked_again(plan, access))
    *roles |= ROLE_PEEK;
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

TrialPlan plan_trial(Subject *subject) {
  const Graph *graph = subject->graph;
  Arena *arena = graph->arena;
  size_t count = graph->values.count;
  TrialPlan plan = {subject,
                    NEW_ARRAY(arena, uint8_t, count),
                    NEW_ARRAY(arena, const Lock *, count),
                    NEW_ARRAY(arena, const Value *, count),
                    NEW_ARRAY(arena, const Value *, count),
                    .waits = NEW_ARRAY(arena, const Wait *, graph->blocks.count)};
  EACH (write, subject->writes)
    if (is_watched(subject, *write, &plan))
      plan.roles[(*write)->id] |= ROLE_WATCHED;
  mark_protocols(&plan);
  EACH (block, graph->blocks) {
    EACH (each, (*block)->instructions) {
      Value *instruction = *each;
      if (is_access(instruction))
        mark_access(&plan, instruction);
      if (is_sync(instruction) && instruction->operand_count)
        require_value(&plan, instruction->operands[0]);
      if (instruction->op == OP_COLLECTIVE) {
        require_value(&plan, instruction->operands[2]);
        require_value(&plan, instruction->operands[3]);
      }
      plan.syncs_grid |= instruction->op == OP_BARRIER && instruction->scope == SCOPE_DEVICE;
      plan.has_barrier |= instruction->op == OP_BARRIER && instruction->scope >= SCOPE_BLOCK;
    }
    if ((*block)->end == END_BRANCH)
      require_value(&plan, (*block)->condition);
  }
  EACH (value, graph->values)
    if (((*value)->op == OP_EQUAL || (*value)->op == OP_LESS) &&
        plan.roles[(*value)->id] & ROLE_NEEDED)
      mark_arguments(&plan, *value);
  return plan;
}
