#ifndef CUDALINT_JUDGE_WORK_H
#define CUDALINT_JUDGE_WORK_H

#include "verifier/judge/observation.h"

// Something that a stream can run, as the injected library described it.
typedef struct {
  WorkRecord record;
  bool is_described;
  VEC(SeenLaunch) launches;
} Work;

typedef VEC(const Work *) Works;

#endif
