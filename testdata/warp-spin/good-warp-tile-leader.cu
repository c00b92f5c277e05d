// A tile of 32 is a whole warp, so its rank 0 has no rival in the warp.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

template <class Group> __device__ void add_once(Group g, int *lock, unsigned *sum, unsigned x) {
  if (g.thread_rank() == 0) {
    while (atomicCAS(lock, 0, 1)) {}
    __threadfence();
    *sum += x;
    __threadfence();
    atomicExch(lock, 0);
  }
  g.sync();
}

__global__ void count_negative(const int *in, int *lock, unsigned *sum) {
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
  add_once(warp, lock, sum, __popc(warp.ballot(in[cg::this_grid().thread_rank()] < 0)));
}
