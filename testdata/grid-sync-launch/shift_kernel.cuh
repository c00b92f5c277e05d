#pragma once
#include <cooperative_groups.h>

static __global__ void shift(int *cells) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const int right = cells[(grid.thread_rank() + 1) % grid.size()];
  grid.sync();
  cells[grid.thread_rank()] = right;
}
