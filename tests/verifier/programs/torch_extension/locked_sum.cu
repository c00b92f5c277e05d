// Each block adds its part of a sum under a lock that has no fences.
#include <cstdint>
#include <cuda_runtime.h>

constexpr int BLOCKS = 16, WARP = 32;

__global__ void locked_sum(const float *values, int64_t count, int *mutex, float *total) {
  float sum = 0;
  for (int64_t i = blockIdx.x * WARP + threadIdx.x; i < count; i += BLOCKS * WARP)
    sum += values[i];
  for (int distance = WARP / 2; distance; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  if (threadIdx.x == 0) {
    while (atomicCAS(mutex, 0, 1) != 0) {
    }
    *total += sum;
    atomicExch(mutex, 0);
  }
}

cudaError_t launch_locked_sum(const float *values, int64_t count, int *mutex, float *total,
                              cudaStream_t stream) {
  locked_sum<<<BLOCKS, WARP, 0, stream>>>(values, count, mutex, total);
  return cudaGetLastError();
}
