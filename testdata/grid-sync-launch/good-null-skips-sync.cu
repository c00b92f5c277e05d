// The sync belongs to an optional second pass, and this launch passes no buffer for it.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step(int *p, int *totals) {
  p[blockIdx.x] = 1;
  if (!totals) return;
  cg::this_grid().sync();
  totals[blockIdx.x] = p[0];
}
int main() { int *p; cudaMalloc(&p, 64); step<<<4, 32>>>(p, nullptr); }
