// A table picks the kernel, and one entry syncs its grid.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void simple(int *p) { p[threadIdx.x] = 1; }
__global__ void fused(int *p) { p[blockIdx.x] = 1; cg::this_grid().sync(); }
static void (*const kernels[])(int *) = {simple, fused};
int main(int argc, char **) {
  int *p; cudaMalloc(&p, 128);
  for (auto kernel : kernels) kernel<<<4, 32>>>(p); // expect: grid-sync-launch
}
