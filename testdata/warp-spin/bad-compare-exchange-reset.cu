// The expected value is set back to zero for each attempt, so this is a lock and no retry loop.
#include <cuda/atomic>
__global__ void add(cuda::atomic<int, cuda::thread_scope_device> *m, int *sum) {
  for (int expected = 0; !m->compare_exchange_weak(expected, 1); expected = 0) {} // expect: warp-spin
  ++*sum;
  m->store(0);
}
