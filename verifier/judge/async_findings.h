// Findings of the rules about asynchronous work, from what a run showed.
#ifndef CUDALINT_JUDGE_ASYNC_FINDINGS_H
#define CUDALINT_JUDGE_ASYNC_FINDINGS_H

#include "common/order/causes.h"
#include "verifier/judge/observation.h"

static inline bool has_own_rule(const SeenRace *seen) {
  return cause_words[seen->race.cause].rule;
}

// Whether another race of the run, in the same kernel, explains this one.
bool is_outranked(const Observation *run, const SeenRace *seen);
// Each gives a warning with no verdict. The first is for a race that has its own rule.
Finding async_finding(Arena *arena, const SeenRace *seen);
// This one has its verdict.
Finding early_sum_finding(Arena *arena, const EarlySum *sum);
// False unless the run hangs in mbarriers and barriers with a count.
bool find_barrier_hang(Arena *arena, const Observation *run, Finding *finding);
// Whether a race of the run has put the hung kernel out of step.
bool explains_hang(const Observation *run, const Finding *hang);
// False unless both have one rule, and share a line. Then `kept` gains the other's place.
bool merge_finding(Arena *arena, Finding *kept, const Finding *other);

#endif
