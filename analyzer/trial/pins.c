// Picks a value for one argument that sends a test the way that no run has taken yet.
#include "analyzer/trial/run.h"

enum { ROUND_SIZE = 20 * LARGEST_BLOCK, RAGGED_LANES = 13, DEEPEST_TEST = 4 };

static bool is_setting(const Value *value) {
  return (value->op == OP_PARAMETER || value->op == OP_MEMBER || value->op == OP_LOAD) &&
         !(value->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK));
}

static bool pin_equality(Value *left, const Value *right, Variation *pin) {
  bool is_remainder = (left->op == OP_REM || left->op == OP_AND) && is_number(right, 0) &&
                      is_constant(left->operands[1]);
  *pin = (Variation){is_remainder ? without_casts(left->operands[0]) : left,
                     .number = is_remainder ? ROUND_SIZE : right->number};
  return is_constant(right) && is_setting(pin->setting);
}

// A setting that is compared with a block's size may be that size.
static bool pin_below(const TrialRun *run, const Value *setting, int64_t most, Variation *pin) {
  *pin = (Variation){setting, .number = most};
  if (most > WARP_SIZE && most <= LARGEST_BLOCK && !(most & (most + 1)))
    pin->number = (most + 1) / 2;
  if (!run->knows_shape && pin->number >= WARP_SIZE && pin->number <= LARGEST_BLOCK)
    pin->most_threads = (unsigned)pin->number;
  return most > 0 && is_setting(setting);
}

static bool pin_test(const TrialRun *run, Value *test, bool holds, unsigned depth, Variation *pin) {
  test = without_casts(test);
  if (is_setting(test)) {
    *pin = (Variation){test, .number = holds};
    return !holds || test->type.kind == TYPE_BOOL;
  }
  if (!depth || !is_arithmetic(test))
    return false;
  Value *left = without_casts(test->operands[0]);
  Value *right = without_casts(test->operands[test->operand_count - 1]);
  if (test->op == OP_NOT)
    return pin_test(run, left, !holds, depth - 1, pin);
  if (test->op == OP_AND || test->op == OP_OR)
    return test->type.kind == TYPE_BOOL && (pin_test(run, left, holds, depth - 1, pin) ||
                                            pin_test(run, right, holds, depth - 1, pin));
  if (test->op == OP_EQUAL)
    return holds && pin_equality(left, right, pin);
  if (test->op != OP_LESS)
    return false;
  if (is_constant(holds ? right : left))
    return pin_below(run, holds ? left : right, holds ? right->number - 1 : left->number, pin);
  *pin = (Variation){right, (run->block_size[0] > WARP_SIZE ? WARP_SIZE : 0) + RAGGED_LANES,
                     .is_ragged = true};
  return !holds && is_setting(right) &&
         (left->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK)) == VARIES_BY_THREAD;
}

static bool was_tried(Variations tried, const Variation *pin) {
  EACH (old, tried)
    if (same_value(old->setting, pin->setting) && old->number == pin->number)
      return true;
  return false;
}

bool find_pin(const TrialRun *run, Variations tried, Variation *pin) {
  const bool *matters = branches_that_matter(run, true);
  EACH (each, run->graph->blocks) {
    const Block *branch = *each;
    const BlockLog *log = &run->logs[branch->id];
    if (!matters[branch->id] || log->took[0] == log->took[1] || ends_its_loop(branch))
      continue;
    bool holds = log->took[1];
    const Block *untaken = branch->next[!holds];
    if (!untaken->is_doomed && pin_test(run, branch->condition, holds, DEEPEST_TEST, pin) &&
        (pin->is_ragged || run->plan->block_roles[untaken->id] & BLOCK_LEADS_TO_WORK) &&
        !was_tried(tried, pin))
      return true;
  }
  return false;
}
