// The grid group gives ranks and sizes, and only the block is synchronised.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void scale(float *x, size_t n, const float *factor) {
  __shared__ float f;
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_block block = cg::this_thread_block();
  if (block.thread_rank() == 0) f = *factor;
  cg::sync(block);
  for (size_t i = grid.thread_rank(); i < n; i += grid.size()) x[i] *= f;
}

void run(float *x, size_t n, const float *factor) { scale<<<(n + 255) / 256, 256>>>(x, n, factor); }
