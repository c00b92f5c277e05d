// Relaxed operations and `atomic_thread_fence` make an acquire and a release.
#include <cuda/atomic>

constexpr auto scope = cuda::thread_scope_device;
__device__ cuda::atomic<unsigned, scope> busy;
__device__ float total;

__global__ void add(const float *x) {
  if (threadIdx.x == 0) {
    while (busy.exchange(1, cuda::memory_order_relaxed)) {}
    cuda::atomic_thread_fence(cuda::memory_order_acquire, scope);
    total += x[blockIdx.x];
    cuda::atomic_thread_fence(cuda::memory_order_release, scope);
    busy.store(0, cuda::memory_order_relaxed);
  }
}
