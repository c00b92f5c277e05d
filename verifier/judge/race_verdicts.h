// From the races that a back end saw to verdicts.
#ifndef CUDALINT_JUDGE_RACE_VERDICTS_H
#define CUDALINT_JUDGE_RACE_VERDICTS_H

#include "verifier/judge/race_evidence.h"

typedef enum { BEARS_ON_NOTHING, BEARS_ON_LOCK_WORD, BEARS_ON_DATA } Bearing;

Bearing bearing_on(const SeenRace *seen, const Finding *finding);
// The race that says most about the finding, or NULL.
const SeenRace *best_race_for(const Observation *run, const Finding *finding);
// How often threads came to the finding's data or barrier. `has_probes` says whether any
// instruction stands for it.
unsigned long events_of(const Observation *run, const Finding *finding, bool *has_probes);
// Where the finding's lines hold an instruction whose accesses are not seen; else NULL.
const char *describe_blind_spot(Arena *arena, const SeenLaunch *launch, const Finding *finding);
// What the run left out; NULL if nothing.
const char *describe_coverage(Arena *arena, const RaceTally *tally);
// Adds a finding for each pair of lines that race and that no finding of `flagged` accounts for.
void add_dynamic_races(Arena *arena, const Observation *run, const Report *flagged,
                       InputOrigin inputs, Report *report);

#endif
