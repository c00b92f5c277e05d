// The plain launch is taken only when the grid has one block, and then the kernel skips the sync.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step(int *p) { if (gridDim.x == 1) __syncthreads(); else cg::this_grid().sync(); }
void run(int *p, int blocks) {
  void *args[] = {&p};
  if (blocks == 1) step<<<blocks, 32>>>(p);
  else cudaLaunchCooperativeKernel((void *)step, blocks, 32, args);
}
// gap: unreached
