// Writes down a kernel's launch for the engines that run its compiled code.
#ifndef CUDALINT_SCENARIOS_ARGUMENTS_H
#define CUDALINT_SCENARIOS_ARGUMENTS_H

#include "analyzer/facts/shapes.h"

// `block` is all zeroes if the trial found none. Its `spelling` is NULL if none can be guessed.
Scenario write_scenario(Arena *arena, const Subject *subject, BlockShape block);

#endif
