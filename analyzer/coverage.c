#include "analyzer/coverage.h"

#include "analyzer/facts/handoffs.h"
#include "analyzer/trial/trial.h"
#include "common/report/coverage.h"

static void note_unmodelled(const Subject *subject, GapKind kind, const Value *instruction,
                            const char *name) {
  record_gap(subject, kind, instruction->place,
             arena_printf(subject->graph->arena, "what '%s' does is not known", name));
}

// Whether a function that we cannot see into could make an access through it that races.
static bool is_exposed(const Subject *subject, const Value *call, unsigned position) {
  Value *pointer = call->operands[position];
  const Value *root = address_root(pointer);
  if (pointer->type.kind != TYPE_POINTER || root->op == OP_LOCAL || root->op == OP_NAME ||
      root->op == OP_FUNCTION || is_constant(root))
    return false;
  return !(position < 64 && call->read_only >> position & 1) || is_written(subject, pointer);
}

static void check_instruction(const Subject *subject, const Value *instruction) {
  const Value *callee = instruction->operand_count && instruction->operands[0]->op == OP_FUNCTION
                            ? instruction->operands[0]
                            : NULL;
  if (instruction->op == OP_CALL && !callee)
    record_gap(subject, GAP_CALL, instruction->place, "which function this calls is not known");
  else if (instruction->op == OP_CALL)
    note_unmodelled(subject, GAP_CALL, instruction, callee->function->name);
  else if ((instruction->op == OP_UNKNOWN || instruction->op == OP_OPAQUE) && instruction->name)
    record_gap(subject, GAP_INSTRUCTION, instruction->place,
               arena_printf(subject->graph->arena, "'%s' is not modelled", instruction->name));
  else if (instruction->op == OP_UNKNOWN)
    record_gap(subject, GAP_CONSTRUCT, instruction->place, "this expression is not understood");
  for (unsigned i = 1; instruction->op == OP_OPAQUE && callee && i < instruction->operand_count;
       i++)
    if (is_exposed(subject, instruction, i))
      note_unmodelled(subject, GAP_CALL, instruction, callee->function->name);
}

static void check_address(const Subject *subject, const Value *access) {
  const Value *root = address_root(access->operands[0]);
  while (root->op == OP_MEMBER && root->operands[1]->op == OP_NAME)
    root = root->operands[0];
  if (is_untraced(root) || is_arithmetic(root) || root->op == OP_CALL || root->op == OP_UNKNOWN ||
      (root->op == OP_OPAQUE && root->operand_count))
    record_gap(subject, GAP_ADDRESS, access->place,
               "which memory this pointer leads to is not known");
}

static bool *marks_for(const Graph *graph, Values values) {
  bool *is_marked = NEW_ARRAY(graph->arena, bool, graph->values.count);
  EACH (value, values)
    is_marked[(*value)->id] = true;
  return is_marked;
}

// Where both accesses repeat with a wait each turn, each must be handed over to the other.
static bool is_ordered_by_signals(Subject *subject, const Conflict *pair) {
  unsigned sound = 0, repeating = 0;
  for (unsigned side = 0; side < 2; side++) {
    const Value *access = pair->accesses[side];
    sound +=
        has_sound_handoff(subject, pair->accesses[side], pair->accesses[!side], pair->distance);
    bool repeats = false;
    EACH (wait, subject->waits)
      repeats |= wait->loop->parent && loop_holds(wait->loop->parent, access->block);
    repeating += repeats;
  }
  return sound > (repeating == 2);
}

static void check_trial(Subject *subject, const Review *review) {
  const Trial *trial = trial_of(subject);
  const Graph *graph = subject->graph;
  merge_coverage(graph->arena, subject->coverage, &trial->coverage);
  const bool *is_explained = marks_for(graph, review->explained);
  EACH (conflict, trial->conflicts) {
    Value *const *accesses = conflict->accesses;
    if (!is_explained[accesses[0]->id] && !is_explained[accesses[1]->id])
      record_gap(
          subject, GAP_CONFLICT, accesses[1]->place,
          arena_printf(graph->arena,
                       "nothing orders this access to '%s' with another thread's on line %u, "
                       "and no rule covers the case",
                       name_of(graph->arena, accesses[1]->operands[0]),
                       user_place(accesses[0]->place).span->line));
  }
  EACH (pair, trial->handed_over) {
    Value *const *accesses = pair->accesses;
    if (is_explained[accesses[0]->id] || is_explained[accesses[1]->id])
      continue;
    if (!is_ordered_by_signals(subject, pair)) {
      record_gap(subject, GAP_HAND_OFF, accesses[is_write(accesses[1])]->place,
                 "another thread uses this memory, and only a wait or a call may order the two");
      return;
    }
  }
}

static bool may_overlap_unknown(const Subject *subject, const Launch *launch) {
  return launch->may_start_early && !traffic_ahead(subject, launch);
}

static void check_early_starts(const Subject *subject) {
  bool may_overlap = false;
  EACH (launch, subject->launches)
    may_overlap |= may_overlap_unknown(subject, launch);
  if (!may_overlap || !find_prologue(subject).may_use_memory)
    return;
  EACH (launch, subject->launches)
    if (may_overlap_unknown(subject, launch))
      add_gap(
          subject->graph->arena, subject->coverage,
          (Gap){GAP_LAUNCH, launch->at, "it may start before the kernel ahead of it has ended"});
}

void measure_coverage(Subject *subject, const Review *review) {
  EACH_INSTR (instruction, subject->graph) {
    if ((*instruction)->block->is_doomed)
      continue;
    if (is_access(*instruction))
      check_address(subject, *instruction);
    else
      check_instruction(subject, *instruction);
  }
  check_trial(subject, review);
  if (subject->root->is_template &&
      (subject->coverage->scenarios.count || subject->coverage->gaps.count))
    record_gap(subject, GAP_TEMPLATE, (Place){0},
               "nothing instantiates this template, so its sizes and types are guessed");
  check_early_starts(subject);
}
