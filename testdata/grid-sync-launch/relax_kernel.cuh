// The kernel of bad-kernel-in-other-file.cu.
#include <cooperative_groups.h>

namespace solver {
__global__ void relax(float *x, int sweeps) {
  auto grid = cooperative_groups::this_grid();
  const size_t i = grid.thread_rank(), n = grid.size();
  while (sweeps-- > 0) {
    const float mean = (x[(i + n - 1) % n] + x[(i + 1) % n]) / 2;
    grid.sync();
    x[i] = mean;
    grid.sync();
  }
}
} // namespace solver
