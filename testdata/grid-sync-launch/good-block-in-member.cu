// The same solver is given a block, while the grid only supplies a rank.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__device__ void round(const cg::thread_group &team, int *p) { atomicAdd(&p[team.thread_rank()], 1); team.sync(); }
__global__ void solve(int *p) { round(cg::this_thread_block(), p + cg::this_grid().block_rank() * 32); }
__global__ void solve_all(int *p) { round(cg::this_grid(), p); }
int main() {
  int *p; cudaMalloc(&p, 1024);
  solve<<<4, 32>>>(p);
  void *args[] = {&p};
  cudaLaunchCooperativeKernel((void *)solve_all, 4, 32, args);
}
