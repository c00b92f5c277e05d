// A relaxed store releases nothing.
// confirm: race publish-fence
#include <cuda/atomic>
__global__ void pass(int *data, int *word, int *out) {
  cuda::atomic_ref<int, cuda::thread_scope_device> flag(*word);
  if (blockIdx.x == 0) {
    *data = 7;
    flag.store(1, cuda::memory_order_relaxed); // expect: publish-fence
  } else {
    while (flag.load(cuda::memory_order_acquire) == 0) {}
    *out = *data;
  }
}
int main() { int *p; cudaMalloc(&p, 12); cudaMemset(p, 0, 12); pass<<<2, 1>>>(p, p + 1, p + 2); return cudaDeviceSynchronize(); }
