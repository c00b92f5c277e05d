#ifndef CUDALINT_WORK_H
#define CUDALINT_WORK_H

#include "verifier/observation.h"

// Something that a stream can run, as the injected library described it.
typedef struct {
  WorkRecord record;
  bool is_described;
  VEC(Launch) launches;
} Work;

typedef VEC(const Work *) Works;

#endif
