// The tile meets after its leader has locked, and before it unlocks.
// flags: -arch=sm_80
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void tiles(int *locks, int *buckets, const int *keys) {
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  int b = keys[(blockIdx.x * blockDim.x + threadIdx.x) / 8] % 64;
  bool done = false;
  while (!done) {
    int got = 0;
    if (tile.thread_rank() == 0)
      got = atomicCAS(&locks[b], 0, 1) == 0;
    got = tile.shfl(got, 0);
    if (got) {
      __threadfence();
      buckets[b * 8 + tile.thread_rank()] += 1;
      __threadfence();
      tile.sync();
      if (tile.thread_rank() == 0)
        atomicExch(&locks[b], 0);
      done = true;
    }
  }
}

__global__ void tiles2(int *locks, int *buckets, const int *keys) {
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  int b = keys[(blockIdx.x * blockDim.x + threadIdx.x) / 16] % 64;
  if (tile.thread_rank() == 0) {
    while (atomicCAS(&locks[b], 0, 1)) {
    }
    __threadfence();
  }
  tile.sync();
  buckets[b * 16 + tile.thread_rank()] += 1;
  tile.sync();
  if (tile.thread_rank() == 0) {
    __threadfence();
    atomicExch(&locks[b], 0);
  }
}
// gap: data
