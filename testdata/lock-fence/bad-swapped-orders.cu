// The acquire has release order, and the release has none.
#include <cuda/atomic>
__device__ cuda::atomic<unsigned, cuda::thread_scope_device> lock;
__device__ double total;
__global__ void add(double v) {
  if (threadIdx.x) return;
  while (lock.fetch_or(1, cuda::memory_order_release) & 1) {}
  total += v; // expect: lock-fence
  lock.fetch_and(~1u, cuda::memory_order_acquire);
}
