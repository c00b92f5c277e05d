// With one block the kernel takes the block barrier.
#include <cooperative_groups.h>

__device__ void sync_everyone() {
  gridDim.x > 1 ? cooperative_groups::this_grid().sync() : __syncthreads();
}

__global__ void spread(int *first, int *out) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *first = 5;
  sync_everyone();
  out[blockIdx.x * blockDim.x + threadIdx.x] = *first;
}

void run(int *first, int *out) { spread<<<1, 512>>>(first, out); }
