// All blocks of a cluster run the same code. So a way from the start to an access of another block,
// or from there to the end, with no barrier of the cluster on it, is one for the owner too.
#include "analyzer/facts/paths.h"
#include "rules/rules.h"

#include <string.h>

static bool is_mix_named(const Value *value, const char *name) {
  return value->op == OP_MIX && !strcmp(value->name, name);
}

// NULL unless the instruction reaches into another block.
static const Value *mapping_of(const Value *instruction) {
  if (!is_access(instruction) && instruction->async != PTX_REMOTE_STORE)
    return NULL;
  const Value *root = without_casts(address_root(instruction->operands[0]));
  return is_mix_named(root, IN_OTHER_BLOCK) && root->operand_count == 2 &&
                 !is_mix_named(without_casts(root->operands[1]), RANK_IN_CLUSTER)
             ? root
             : NULL;
}

static bool is_cluster_barrier(const Value *instruction) {
  return instruction->op == OP_BARRIER && instruction->scope >= SCOPE_CLUSTER;
}

static bool may_wait_for_cluster(const Value *instruction) {
  return hides_sync(instruction) ||
         (is_cluster_barrier(instruction) && instruction->number != BARRIER_ARRIVE);
}

static bool leads_to(const Graph *graph, const Value *from, const Value *to) {
  return from->block == to->block ? stands_before(from, to)
                                  : reaches_forward(graph, from->block, to->block);
}

// A test of an argument may leave the barrier out for a cluster of one block.
static bool is_optional(const Value *barrier) {
  EACH (controller, barrier->block->controllers)
    if (!ends_its_loop(*controller) && !(*controller)->condition->defined_in &&
        (*controller)->next[0]->end != END_RETURN && (*controller)->next[1]->end != END_RETURN)
      return true;
  return false;
}

typedef struct {
  bool has_earlier_wait, has_later_wait, has_optional_wait, has_other_wait;
} Waits;

static Waits waits_round(const Subject *subject, const Value *access) {
  Waits waits = {.has_other_wait = subject->waits.count};
  EACH_INSTR (each, subject->graph) {
    waits.has_other_wait |= (*each)->async == PTX_TEST;
    if (!may_wait_for_cluster(*each))
      continue;
    bool is_later = leads_to(subject->graph, access, *each);
    waits.has_earlier_wait |= leads_to(subject->graph, *each, access);
    waits.has_later_wait |= is_later;
    waits.has_optional_wait |= is_later && is_optional(*each) && !access->block->loop;
  }
  return waits;
}

// A block that only arrives may leave, if the owner waits.
static bool visit_until_barrier(Walk *walk, Value *instruction, const Fact *facts) {
  (void)facts;
  const Waits *waits = walk->data;
  return !may_wait_for_cluster(instruction) &&
         !(waits->has_later_wait && is_cluster_barrier(instruction));
}

static bool may_outlive_owner(const Subject *subject, const Value *access, Waits waits) {
  if (waits.has_other_wait || waits.has_optional_wait)
    return false;
  Walk walk = {.subject = subject, .visit = visit_until_barrier, .data = &waits};
  walk_after(&walk, access, facts_at(subject, access->block));
  return walk.reached_end;
}

void check_cluster_lifetime(Check *check) {
  const Subject *subject = check->subject;
  Finding *findings[2] = {0};
  EACH_INSTR (each, subject->graph) {
    const Value *mapping = subject->root->is_kernel ? mapping_of(*each) : NULL;
    if (!mapping)
      continue;
    Waits waits = waits_round(subject, *each);
    // A template may be made for clusters of one block, and leave its barriers out then.
    if (!waits.has_earlier_wait && !waits.has_later_wait &&
        (subject->root->is_template || is_number(mapping->operands[1], 0)))
      continue;
    bool is_early = !waits.has_earlier_wait && !subject->waits.count;
    if (findings[is_early] || (!is_early && !may_outlive_owner(subject, *each, waits)))
      continue;
    findings[is_early] = report_cause(
        check, is_early ? CAUSE_NOT_STARTED : CAUSE_MAY_HAVE_EXITED,
        arena_printf(check->arena, "'%s'", name_of(check->arena, mapping->operands[0])), *each,
        (Deed){0});
    add_call_notes(check, findings[is_early]);
  }
}
