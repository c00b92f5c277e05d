#ifndef CUDALINT_WATCH_WAITS_H
#define CUDALINT_WATCH_WAITS_H

#include "verifier/watch/calls.h"

// Fills in `waiting` for each loop of the function.
void analyse_waits(Arena *arena, const CallGraph *calls, Flow *flow);
// Whether code that is added at this byte can name the symbol.
bool is_visible_at(const PtxSymbol *symbol, size_t byte);

#endif
