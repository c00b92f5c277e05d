// The launch is cooperative, and occupancy bounds its grid.
#include "shift_kernel.cuh"

int main() {
  int sms = 0, per_sm = 0, *cells;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, shift, 128, 0);
  cudaMalloc(&cells, sms * per_sm * 128 * sizeof(int));
  void *args[] = {&cells};
  cudaLaunchCooperativeKernel((void *)shift, sms * per_sm, 128, args);
  return cudaDeviceSynchronize() != cudaSuccess;
}
