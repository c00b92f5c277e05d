// The cooperative attribute is the second, and `numAttrs` is 1.
// confirm: launch-failure grid-sync-launch
#include "shift_kernel.cuh"

int main() {
  int *cells;
  cudaMalloc(&cells, 128 * sizeof(int));

  cudaLaunchAttribute attrs[2];
  attrs[0].id = cudaLaunchAttributePriority;
  attrs[0].val.priority = 0;
  attrs[1].id = cudaLaunchAttributeCooperative;
  attrs[1].val.cooperative = 1;

  cudaLaunchConfig_t config = {0};
  config.gridDim = dim3(4);
  config.blockDim = dim3(32);
  config.attrs = attrs;
  config.numAttrs = 1;
  void *args[] = {&cells};
  cudaLaunchKernelExC(&config, (void *)shift, args); // expect: grid-sync-launch
  return cudaDeviceSynchronize() != cudaSuccess;
}
