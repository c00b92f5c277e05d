// The exchange acquires and the store releases.
#include <cuda/atomic>

__global__ void withdraw(int *word, int *stock) {
  cuda::atomic_ref<int, cuda::thread_scope_device> taken(*word);
  if (threadIdx.x == 0) {
    while (taken.exchange(1, cuda::memory_order_acquire) != 0)
      while (taken.load(cuda::memory_order_relaxed) != 0) {}
    *stock -= 1;
    taken.store(0, cuda::memory_order_release);
  }
}
