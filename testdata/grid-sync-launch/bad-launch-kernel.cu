// `cudaLaunchKernel` is a plain launch.
// confirm: launch-failure grid-sync-launch
#include "shift_kernel.cuh"

int main() {
  int *cells;
  cudaMalloc(&cells, 128 * sizeof(int));
  void *args[] = {&cells};
  cudaLaunchKernel((const void *)shift, dim3(2), dim3(64), args, 0, nullptr); // expect: grid-sync-launch
  return cudaDeviceSynchronize() != cudaSuccess;
}
