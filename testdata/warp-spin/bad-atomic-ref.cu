// Acquire and release orders do nothing for progress: the lanes of a warp still share the lock.
#include <cuda/atomic>

using word_ref = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void splat(float3 *cells, int *locks, const int *cell_of, const float3 *force) {
  const auto p = blockIdx.x * blockDim.x + threadIdx.x;
  const auto c = cell_of[p];
  word_ref lock{locks[c]};
  for (int seen = 0; !lock.compare_exchange_weak(seen, 1, cuda::memory_order_acquire); seen = 0) {} // expect: warp-spin
  cells[c].x += force[p].x;
  cells[c].y += force[p].y;
  cells[c].z += force[p].z;
  lock.store(0, cuda::memory_order_release);
}
