// From the clashes of the host's steps to verdicts and findings.
#ifndef CUDALINT_JUDGE_STREAM_VERDICTS_H
#define CUDALINT_JUDGE_STREAM_VERDICTS_H

#include "verifier/judge/observation.h"

// No status if the finding's operation was not seen to run.
Verdict judge_stream_finding(Arena *arena, const Observation *run, const Finding *finding);
// Adds a finding for each pair of lines that clash and that no finding of `flagged` accounts for.
void add_clashes(Arena *arena, const Observation *run, const Report *flagged, Report *report);

#endif
