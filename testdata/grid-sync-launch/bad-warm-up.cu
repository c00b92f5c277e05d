// The real launch is cooperative, and the warm-up is not.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step(int *p, int rounds) {
  for (int r = 0; r < rounds; r++) { atomicAdd(&p[blockIdx.x], 1); cg::this_grid().sync(); }
}
int main() {
  int *p, rounds = 100; cudaMalloc(&p, 64);
  step<<<4, 32>>>(p, 1); // expect: grid-sync-launch
  void *args[] = {&p, &rounds};
  cudaLaunchCooperativeKernel((void *)step, 4, 32, args);
}
