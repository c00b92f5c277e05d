#include <wait.cuh>

namespace team { __device__ void fence(); }

__global__ void deposit(int *lock, int *sum) {
  while (atomicCAS(lock, 0, 1)) {}
  *sum += STEP;
  atomicExch(lock, 0);
}

__global__ void audit(int *flag, int *other) {
  wait_for(flag);
  while (!other[0]) {} // cudalint-ignore[plain-poll] set before the launch
  // NOLINTNEXTLINE(cudalint-plain-poll)
  while (!other[1]) {}
}

int main() {
  int *words;
  cudaMalloc(&words, 8);
  cudaMemset(words, 0, 8);
  deposit<<<2, 32>>>(words, words + 1);
  return cudaDeviceSynchronize();
}
