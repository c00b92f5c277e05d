// The values of one sampled warp, lane by lane.
#ifndef CUDALINT_FACTS_LANES_H
#define CUDALINT_FACTS_LANES_H

#include "analyzer/facts/samples.h"

// A condition goes both ways in a lane that is guessed or scattered.
typedef struct {
  int64_t numbers[WARP_SIZE];
  LaneMask guessed;   // It rests on an unknown that the whole warp shares.
  LaneMask scattered; // It rests on unknown data of the lane's own.
  LaneMask anywhere;  // As an index, it may equal another lane's.
  unsigned stamp;
} LaneValues;

typedef struct {
  const Subject *subject;
  uint32_t block_size[AXES], grid_size[AXES];
  unsigned world, block, warp;
  unsigned stamp;
  LaneMask present;
  LaneValues **values;  // By id.
  LaneMask *running;    // By block id.
  LaneMask (*taken)[2]; // By block id and successor.
} SampledWarp;

// Needs the masks of the blocks that the value comes from.
const LaneValues *evaluate(SampledWarp *warp, Value *value);

#endif
