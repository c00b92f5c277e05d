// The launch configuration has no attributes.
// confirm: launch-failure grid-sync-launch
#include "shift_kernel.cuh"

int main() {
  int *cells;
  cudaMalloc(&cells, 128 * sizeof(int));
  cudaLaunchConfig_t config = {};
  config.gridDim = 4;
  config.blockDim = 32;
  cudaLaunchKernelEx(&config, shift, cells); // expect: grid-sync-launch
  return cudaDeviceSynchronize() != cudaSuccess;
}
