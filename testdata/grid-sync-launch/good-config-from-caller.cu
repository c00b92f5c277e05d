// The configuration comes from a caller that is not in view, and may well be cooperative.
#include "shift_kernel.cuh"

cudaError_t shift_with(const cudaLaunchConfig_t &config, int *cells) {
  return cudaLaunchKernelEx(&config, shift, cells);
}
