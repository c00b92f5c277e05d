// `invoke_one` runs the locking lambda in one thread of the block.
#include <cooperative_groups.h>

__global__ void check_in(int *lock, int *roster, int *present) {
  namespace cg = cooperative_groups;
  cg::invoke_one(cg::this_thread_block(), [&] {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    roster[(*present)++] = blockIdx.x;
    __threadfence();
    atomicExch(lock, 0);
  });
}
