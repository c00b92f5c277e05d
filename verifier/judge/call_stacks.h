// Turns the addresses of the host's call stacks into lines of the user's source.
#ifndef CUDALINT_JUDGE_CALL_STACKS_H
#define CUDALINT_JUDGE_CALL_STACKS_H

#include "verifier/judge/observation.h"

// A program that was built without -g1 leaves them with no lines.
void find_lines(Arena *arena, const Report *report, CallStacks stacks);
bool passes_through(const CallStack *stack, Span place);

#endif
