#ifndef CUDALINT_REWRITE_LOGGING_H
#define CUDALINT_REWRITE_LOGGING_H

#include "verifier/watch/watchlist.h"

typedef struct {
  uint64_t log;    // The address of the board's Log in the program.
  unsigned module; // Its number there, from 1.
  bool delays;     // Hold back those who take a flagged lock, so that others get it first.
} LogPlacement;

// The module's text, with probes that log for the race detector.
const char *add_logging(Arena *arena, const Watchlist *list, LogPlacement placement);
// Its bit in the Log's `switches`.
unsigned switch_of(const Report *report, const Finding *finding);

#endif
