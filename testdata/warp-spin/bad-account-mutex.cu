// Every thread takes one mutex and releases it after the loop, where the winner waits for its warp.
// severity: warning
// confirm: hang warp-spin
#include <cstdio>

__device__ int mutex;
__device__ long long balance;

__global__ void deposit(int amount) {
  while (atomicCAS(&mutex, 0, 1) != 0) // expect: warp-spin
    ;
  __threadfence();
  balance += amount;
  __threadfence();
  atomicExch(&mutex, 0);
}

int main() {
  deposit<<<2, 64>>>(5);
  long long total = 0;
  cudaMemcpyFromSymbol(&total, balance, sizeof total);
  printf("%lld\n", total);
  return total != 640;
}
