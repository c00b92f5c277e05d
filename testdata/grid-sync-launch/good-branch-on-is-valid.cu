// The kernel syncs only when the launch allows it, and otherwise leaves the rest to a later one.
#include <cooperative_groups.h>

__global__ void fill_and_maybe_read(int *a, int *b) {
  auto grid = cooperative_groups::this_grid();
  a[grid.thread_rank()] = blockIdx.x;
  if (!grid.is_valid())
    return;
  grid.sync();
  b[grid.thread_rank()] = a[0];
}

void run(int *a, int *b) { fill_and_maybe_read<<<4, 64>>>(a, b); }
