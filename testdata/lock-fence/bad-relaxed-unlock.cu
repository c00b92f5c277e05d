// The lock acquires, but its unlock is a relaxed store.
#include <cuda/atomic>

template <cuda::memory_order Enter, cuda::memory_order Leave> struct basic_guard {
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> word;
  __device__ explicit basic_guard(unsigned &w) : word(w) {
    unsigned expected = 0;
    while (!word.compare_exchange_strong(expected, 1, Enter)) expected = 0;
  }
  __device__ ~basic_guard() { word.store(0, Leave); }
};
using guard = basic_guard<cuda::memory_order_acquire, cuda::memory_order_relaxed>;

__global__ void decay(unsigned *word, float *weight) {
  if (threadIdx.x == 0) {
    guard g(*word);
    *weight = 0.9f * *weight + blockIdx.x; // expect: lock-fence
  }
}
