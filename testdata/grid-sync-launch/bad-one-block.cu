// An unconditional grid sync traps under a plain launch, even with one block.
// confirm: launch-failure grid-sync-launch
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__device__ int seed, copies[32];

__global__ void broadcast() {
  if (threadIdx.x == 0) seed = 42;
  cg::sync(cg::this_grid());
  copies[threadIdx.x] = seed;
}

int main() {
  broadcast<<<1, 32>>>(); // expect: grid-sync-launch
  return cudaDeviceSynchronize() != cudaSuccess;
}
