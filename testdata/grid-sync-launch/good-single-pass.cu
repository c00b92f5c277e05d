// The sync stands between passes, and the plain launch makes one pass.
#include <cooperative_groups.h>

__global__ void decay(float *x, int passes) {
  auto grid = cooperative_groups::this_grid();
  for (int pass = 0; pass < passes; ++pass) {
    if (passes > 1) grid.sync();
    x[grid.thread_rank()] *= 0.5f;
  }
}

static void decay_plainly(float *x, int passes) { decay<<<4, 64>>>(x, passes); }
void decay_once(float *x) { decay_plainly(x, 1); }
