// The kernel syncs the grid, and `<<<>>>` is never cooperative.
// confirm: launch-failure grid-sync-launch
#include <cooperative_groups.h>
#include <cstdio>
using namespace cooperative_groups;

__global__ void reverse(int *a) {
  grid_group grid = this_grid();
  int v = a[grid.size() - 1 - grid.thread_rank()];
  grid.sync();
  a[grid.thread_rank()] = v;
}

int main() {
  int *a;
  cudaMalloc(&a, 256 * sizeof(int));
  reverse<<<4, 64>>>(a); // expect: grid-sync-launch
  cudaError_t status = cudaDeviceSynchronize();
  puts(cudaGetErrorString(status));
  return status != cudaSuccess;
}
