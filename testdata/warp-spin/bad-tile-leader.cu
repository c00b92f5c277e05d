// A tile of 8 has four leaders in each warp, and they all want one lock.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

struct Range { int lock; float low, high; };

__global__ void widen(const float *samples, Range *range) {
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  const float x = samples[cg::this_grid().thread_rank()];
  const float low = cg::reduce(tile, x, cg::less<float>());
  const float high = cg::reduce(tile, x, cg::greater<float>());
  if (tile.thread_rank() != 0)
    return;
  while (atomicCAS(&range->lock, 0, 1)) {} // expect: warp-spin
  __threadfence();
  range->low = fminf(range->low, low);
  range->high = fmaxf(range->high, high);
  __threadfence();
  atomicExch(&range->lock, 0);
}
