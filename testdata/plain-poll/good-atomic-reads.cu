// Each loop reads with an atomic operation.
#include <cuda/atomic>

__global__ void four_gates(int *a, int *b, int *c, cuda::atomic<int> *d, int *out) {
  while (atomicCAS(a, 1, 1) != 1) {}
  while (cuda::atomic_ref<int, cuda::thread_scope_device>(*b).load(cuda::memory_order_relaxed) == 0) {}
  while (__nv_atomic_load_n(c, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE) == 0) {}
  while (*d == 0) {}
  out[threadIdx.x] = 1;
}
