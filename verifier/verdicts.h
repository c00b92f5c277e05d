// From observations to verdicts.
#ifndef CUDALINT_VERDICTS_H
#define CUDALINT_VERDICTS_H

#include "verifier/observation.h"

// The runs of one program.
typedef struct {
  const Report *report;
  unsigned target;              // The lowest architecture stated; 0 if none was.
  const char *synthetic_launch; // What a generated driver launched; NULL for the user's own main.
  Inputs inputs;
  const Observation *native;
  // NULL if that run was not needed. With nothing but races to look for, `logged` is also `native`.
  const Observation *lockstep, *unwatched, *logged, *delayed;
} Trial;

bool needs_lockstep_run(const Trial *trial);
bool needs_unwatched_run(const Trial *trial);
bool needs_logged_run(const Trial *trial);
bool needs_delayed_run(const Trial *trial);
// `finding` is one of the trial's report.
Verdict verdict_for(Arena *arena, const Trial *trial, const Finding *finding);
// For a program that could not be run, for the reason given.
Verdict verdict_from_ptx(Arena *arena, const Plan *plan, const Finding *finding,
                         const char *reason);
// Makes a finding of a hang that none of the report's findings accounts for.
bool find_dynamic_hang(Arena *arena, const Trial *trial, Finding *finding);
// Of two verdicts on one finding, the one that says more.
Verdict stronger_verdict(Verdict left, Verdict right);

#endif
