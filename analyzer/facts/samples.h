// Which threads run each access, and at which addresses. The kernel is run in the abstract for a
// sample of warps: one turn of each loop, with guesses for what is not known.
#ifndef CUDALINT_FACTS_SAMPLES_H
#define CUDALINT_FACTS_SAMPLES_H

#include "analyzer/facts/facts.h"

typedef uint32_t LaneMask;

// One access, by one warp.
typedef struct {
  LaneMask lanes;
  LaneMask anywhere; // LaneValues whose address depends on data, and so may equal another lane's.
  LaneMask has_value;
  uint32_t addresses[WARP_SIZE]; // Comparable between accesses that may alias.
  int32_t
      values[WARP_SIZE]; // What a write stores, what a poll compares with, or the bits it takes.
} SampledBytes;

// A world is one set of guesses. This one has large numbers, so that rows and tiles never overlap.
enum { WORLDS = 3, ROOMY_WORLD = 0 };

typedef struct {
  unsigned world, block, warp;
  SampledBytes **footprints; // By the access's id; NULL if no lane runs it.
  LaneMask *undecided; // By block id: lanes that take its branch together, one way or the other.
} WarpSample;

struct Threads {
  VEC(WarpSample) samples;
};

// Computed at the first call.
const Threads *threads_of(Subject *subject);

static inline bool has_lane(LaneMask mask, unsigned lane) {
  return mask >> lane & 1;
}

#endif
