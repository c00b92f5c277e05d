// The lock's orders have block scope, and many blocks take it.
// allow: narrow-scope
#include <cuda/atomic>
__global__ void add(int *word, int *sum) {
  if (threadIdx.x) return;
  cuda::atomic_ref<int, cuda::thread_scope_block> lock(*word);
  while (lock.exchange(1, cuda::memory_order_acquire)) {}
  *sum += 1; // expect: lock-fence
  lock.store(0, cuda::memory_order_release);
}
int main() { int *p; cudaMalloc(&p, 8); add<<<16, 32>>>(p, p + 1); }
