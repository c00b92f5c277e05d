// A semaphore acquires and releases by itself.
// flags: -arch=sm_80
#include <cuda/semaphore>

__device__ cuda::binary_semaphore<cuda::thread_scope_device> permit(1);
__device__ int history[512], length;

__global__ void remember() {
  if (threadIdx.x == 0) {
    permit.acquire();
    history[length++] = blockIdx.x;
    permit.release();
  }
}
// gap: shape
