// From observations to verdicts.
#ifndef CUDALINT_JUDGE_VERDICTS_H
#define CUDALINT_JUDGE_VERDICTS_H

#include "verifier/judge/observation.h"

// The runs of one program.
typedef struct {
  const Report *report;
  unsigned target;              // The lowest architecture stated; 0 if none was.
  const char *synthetic_launch; // What a generated harness launched; NULL for the user's own main.
  InputOrigin inputs;
  const Observation *native;
  // NULL if that run was not needed. With nothing but races to look for, `logged` is also `native`.
  const Observation *lockstep, *unwatched, *logged, *delayed;
  Strings skipped_kernels; // They hung in an earlier attempt.
} Attempt;

// Whether a run without those kernels could give the finding a verdict.
bool lies_past_hang(const Finding *finding, Strings hung_kernels);
bool needs_lockstep_run(const Attempt *attempt);
bool needs_unwatched_run(const Attempt *attempt);
bool needs_logged_run(const Attempt *attempt);
bool needs_delayed_run(const Attempt *attempt);
// `finding` is one of the attempt's report.
Verdict verdict_for(Arena *arena, const Attempt *attempt, const Finding *finding);
// For a program that could not be run, for the reason given.
Verdict verdict_from_ptx(Arena *arena, const WatchPlan *plan, const Finding *finding,
                         const char *reason);
// Makes a finding of a hang that none of the report's findings accounts for.
bool find_dynamic_hang(Arena *arena, const Attempt *attempt, Finding *finding);
// Of two verdicts on one finding, the one that says more.
Verdict stronger_verdict(Verdict left, Verdict right);

#endif
