// The sync is skipped for one block, but this launch has six.
#include <cooperative_groups.h>

__global__ void spread(int *first, int *out) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *first = 5;
  if (gridDim.x > 1) cooperative_groups::this_grid().sync();
  else __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = *first;
}

void run(int *first, int *out) {
  constexpr int blocks = 6;
  spread<<<blocks, 32>>>(first, out); // expect: grid-sync-launch
}
