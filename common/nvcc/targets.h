// The virtual architectures that device code is compiled for.
#ifndef CUDALINT_NVCC_TARGETS_H
#define CUDALINT_NVCC_TARGETS_H

#include "common/base/arena.h"

// From sm_70 on, the lanes of a warp make progress by themselves.
enum { FIRST_INDEPENDENT_TARGET = 70, USUAL_TARGET = 90 };

typedef struct {
  unsigned number; // Such as 90; 0 for none.
  char suffix;     // 'a' for the features of one GPU, 'f' for those of its family, or 0.
} Target;
typedef VEC(Target) Targets;

// Takes "sm_90a" or "compute_90a". The number is 0 for any other text.
Target parse_target(const char *name);
// "90a"
const char *target_digits(Arena *arena, Target target);
// Whether its PTX runs on a GPU of that compute capability.
bool runs_on(Target target, unsigned capability);
bool outranks(Target a, Target b);
// The one that is linted and built: the highest stated that the GPU runs, or else the highest. With
// none stated, the GPU's own. `capability` is 0 without a GPU.
Target choose_target(Targets stated, unsigned capability);

#endif
