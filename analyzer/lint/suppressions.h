#ifndef CUDALINT_SUPPRESSIONS_H
#define CUDALINT_SUPPRESSIONS_H

#include "common/findings.h"
#include "common/map.h"

// Whether a comment on the finding's line, or above it, turns its rule off. `sources` keeps the
// files that were read.
bool is_suppressed(Arena *arena, Map *sources, const Finding *finding);

#endif
