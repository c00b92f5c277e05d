// Puts a race into words.
#ifndef CUDALINT_JUDGE_RACE_EVIDENCE_H
#define CUDALINT_JUDGE_RACE_EVIDENCE_H

#include "verifier/judge/observation.h"

// Both accesses, and the edge that is missing. In both, `finding` may be NULL.
const char *describe_race(Arena *arena, const SeenRace *seen, const Finding *finding);
Account account_of_race(Arena *arena, const SeenRace *seen, const Finding *finding);

#endif
