// The sync lies between rounds, and the plain launch runs just one.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step(int *p, int rounds) {
  for (int r = 0; r < rounds; r++) {
    atomicAdd(&p[blockIdx.x], 1);
    if (r + 1 < rounds) cg::this_grid().sync();
  }
}
__global__ void step2(int *p, int first, int last) {
  for (int r = first; r < last; r++) {
    if (r > first) cg::this_grid().sync();
    atomicAdd(&p[blockIdx.x], 1);
  }
}
int main() { int *p; cudaMalloc(&p, 64); step<<<4, 32>>>(p, 1); step2<<<4, 32>>>(p, 3, 4); }
