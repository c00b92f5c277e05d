// Special registers.
#include "verifier/sim/machine/machine.h"

static uint64_t coordinate(uint64_t rank, const uint32_t *sizes, unsigned axis) {
  for (unsigned i = 0; i < axis; i++)
    rank /= sizes[i];
  return rank % sizes[axis];
}

static uint64_t special_value(const Step *step, unsigned lane) {
  const ThreadBlock *block = step->warp->block;
  const Grid *grid = block->grid;
  const KernelRecord *shape = &grid->launch->record;
  unsigned axis = step->op->part;
  switch ((SimSpecial)step->op->variant) {
  case SPECIAL_THREAD:
    return coordinate(thread_of(step->warp, lane), shape->block, axis);
  case SPECIAL_BLOCK_SIZE:
    return shape->block[axis];
  case SPECIAL_BLOCK:
    return coordinate(block->rank, shape->grid, axis);
  case SPECIAL_CLUSTER:
    return coordinate(block->rank, shape->grid, axis) / shape->cluster[axis];
  case SPECIAL_GRID_SIZE:
    return shape->grid[axis];
  case SPECIAL_CLUSTER_COUNT:
    return shape->grid[axis] / shape->cluster[axis];
  case SPECIAL_BLOCK_IN_CLUSTER:
    return coordinate(block->rank_in_cluster, shape->cluster, axis);
  case SPECIAL_CLUSTER_RANK:
    return block->rank_in_cluster;
  case SPECIAL_CLUSTER_SHAPE:
    return shape->cluster[axis];
  case SPECIAL_CLUSTER_SIZE:
    return cluster_size(grid->launch);
  case SPECIAL_HAS_CLUSTER:
    return cluster_size(grid->launch) > 1;
  case SPECIAL_GROUP_SCRATCH:
    return 0;
  case SPECIAL_LANE:
    return lane;
  case SPECIAL_WARP:
    return step->warp->index;
  case SPECIAL_WARP_COUNT:
    return SIM_WARPS_OF_SM;
  case SPECIAL_SM:
    return block->rank % SIM_MULTIPROCESSORS;
  case SPECIAL_SM_COUNT:
    return SIM_MULTIPROCESSORS;
  case SPECIAL_GRID:
    return grid->serial;
  case SPECIAL_LANES_EQUAL:
    return 1U << lane;
  case SPECIAL_LANES_BELOW:
    return (1U << lane) - 1;
  case SPECIAL_LANES_UP_TO:
    return (2U << lane) - 1;
  case SPECIAL_LANES_ABOVE:
    return ~((2U << lane) - 1);
  case SPECIAL_LANES_FROM:
    return ~((1U << lane) - 1);
  case SPECIAL_WORKSPACE_HIGH:
    return grid->workspace >> 32;
  case SPECIAL_WORKSPACE_LOW:
    return grid->workspace;
  case SPECIAL_DYNAMIC_SHARED:
    return grid->dynamic_shared;
  case SPECIAL_TOTAL_SHARED:
    return grid->shared_size - SIM_RESERVED_SHARED;
  default:
    return step->machine->time + step->warp->steps;
  }
}

// Then the lanes of a warp differ only along x.
static bool has_whole_rows(const Step *step) {
  return step->warp->block->grid->launch->record.block[0] % WARP_SIZE == 0;
}

void read_special(const Step *step) {
  SimSpecial which = step->op->variant;
  step->machine->has_unrepeatable_effect |=
      which == SPECIAL_GRID || (which >= SPECIAL_CLOCK && which <= SPECIAL_TIMER_LOW);
  uint64_t *results = row_of(step->frame, step->op->out[0]);
  bool varies = (which == SPECIAL_THREAD && !has_whole_rows(step)) || which == SPECIAL_LANE ||
                (which >= SPECIAL_LANES_EQUAL && which <= SPECIAL_LANES_FROM);
  uint64_t first = special_value(step, 0), rise = which == SPECIAL_THREAD && !step->op->part;
  EACH_LANE (lane, step->lanes)
    results[lane] = varies ? special_value(step, lane) : first + lane * rise;
}
