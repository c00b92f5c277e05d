// The ticket is relaxed, but the wait's load acquires and the hand-over releases.
#include <cuda/atomic>
struct Ticket {
  cuda::atomic<unsigned, cuda::thread_scope_device> next, serving;
  __device__ void lock() {
    const unsigned mine = next.fetch_add(1, cuda::memory_order_relaxed);
    while (serving.load(cuda::memory_order_acquire) != mine) {}
  }
  __device__ void unlock() { serving.store(serving.load(cuda::memory_order_relaxed) + 1, cuda::memory_order_release); }
};
__global__ void add(Ticket *t, int *sum) { if (threadIdx.x == 0) { t->lock(); ++*sum; t->unlock(); } }
