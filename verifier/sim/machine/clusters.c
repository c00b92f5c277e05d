// The blocks of a cluster start together, and their barrier waits for no thread that has ended.
#include "verifier/sim/machine/machine.h"

uint64_t rank_in_grid(const KernelRecord *shape, uint64_t number) {
  uint64_t size = (uint64_t)shape->cluster[0] * shape->cluster[1] * shape->cluster[2];
  uint64_t cluster = number / size, inner = number % size, rank = 0, weight = 1;
  for (unsigned axis = 0; axis < 3; weight *= shape->grid[axis++]) {
    uint32_t side = shape->cluster[axis], count = shape->grid[axis] / side;
    rank += (cluster % count * side + inner % side) * weight;
    cluster /= count;
    inner /= side;
  }
  return rank;
}

bool is_cluster_alive(const ThreadBlock *block) {
  for (unsigned rank = 0; rank < cluster_size(block->grid->launch); rank++)
    if (block->cluster[rank]->warps_alive)
      return true;
  return false;
}

void recount_cluster(ThreadBlock *block) {
  for (unsigned clears = 0; clears < 2; clears++) {
    for (unsigned rank = 0; rank < cluster_size(block->grid->launch); rank++) {
      ThreadBlock *peer = block->cluster[rank];
      for (Warp *warp = peer->warps; warp < peer->warps + peer->warp_count; warp++) {
        if (clears)
          warp->at_cluster_barrier = 0;
        else if (warp->alive & ~warp->at_cluster_barrier)
          return;
      }
    }
  }
}

bool pass_cluster_barrier(const Step *step) {
  Warp *warp = step->warp;
  if (has(step->op, Q_WAIT)) {
    if (warp->at_cluster_barrier & step->lanes)
      return false;
    log_departure(step);
    return true;
  }
  log_arrival(step);
  warp->at_cluster_barrier |= step->lanes;
  recount_cluster(warp->block);
  return true;
}
