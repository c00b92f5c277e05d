// The cooperative attribute is there, and its value is zero.
#include "shift_kernel.cuh"

static cudaLaunchAttribute cooperative(bool on) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = on;
  return attribute;
}

cudaError_t shift_cells(int *cells, cudaStream_t stream) {
  cudaLaunchAttribute attribute = cooperative(false);
  const cudaLaunchConfig_t config{dim3(4), dim3(32), 0, stream, &attribute, 1};
  return cudaLaunchKernelEx(&config, shift, cells); // expect: grid-sync-launch
}
