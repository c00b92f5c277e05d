// The block leaders add to a plain total under a lock that has no fence at either end.
// confirm: race lock-fence
// severity: error
#include <cstdio>

__global__ void add_block_ids(int *mutex, int *total) {
  if (threadIdx.x == 0) {
    while (atomicCAS(mutex, 0, 1) != 0) {}
    *total += blockIdx.x; // expect: lock-fence
    atomicExch(mutex, 0);
  }
}

int main() {
  int *words, total;
  cudaMalloc(&words, 2 * sizeof(int));
  cudaMemset(words, 0, 2 * sizeof(int));
  add_block_ids<<<100, 32>>>(words, words + 1);
  cudaMemcpy(&total, words + 1, sizeof total, cudaMemcpyDeviceToHost);
  printf("%d\n", total);
  return total != 4950;
}
