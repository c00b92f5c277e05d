// Whoever is here forms a group, and its first member takes the lock.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void add(int *lock, int *sum, const int *keys) {
  if (keys[threadIdx.x] < 0) return;
  auto here = cg::coalesced_threads();
  if (here.thread_rank() == 0) {
    while (atomicCAS(lock, 0, 1)) {}
    __threadfence();
    *sum += here.size();
    __threadfence();
    atomicExch(lock, 0);
  }
  here.sync();
}
