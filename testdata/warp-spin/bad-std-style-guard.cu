// The guard and the mutex are both templates.
#include <cuda/std/atomic>
struct Mutex {
  cuda::std::atomic_flag flag = LIBCUDACXX_ATOMIC_FLAG_INIT;
  __device__ void lock() { while (flag.test_and_set(cuda::std::memory_order_acquire)) {} } // expect: warp-spin
  __device__ void unlock() { flag.clear(cuda::std::memory_order_release); }
};
template <class M> struct Hold {
  M &m;
  __device__ explicit Hold(M &m) : m(m) { m.lock(); }
  __device__ ~Hold() { m.unlock(); }
};
__global__ void add(Mutex *m, int *sum) { Hold hold(*m); ++*sum; }
