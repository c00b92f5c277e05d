// What findings say of the races that have a rule of their own.
#ifndef CUDALINT_ORDER_CAUSES_H
#define CUDALINT_ORDER_CAUSES_H

#include "common/order/detector.h"

typedef struct {
  const char *rule, *fault, *advice; // NULL for the other causes.
} CauseWords;
extern const CauseWords cause_words[RACE_CAUSES];

typedef struct {
  PtxAsync async;
  bool reads;
} Deed;

// The message of a finding that stands at `own`. `name` is that of the memory.
const char *describe_cause(Arena *arena, RaceCause cause, const char *name, Deed own, Deed other,
                           const uint32_t counts[2]);
// That of a note at an instruction which takes part.
const char *describe_part(Deed deed);

#endif
