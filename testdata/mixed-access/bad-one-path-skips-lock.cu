// Odd blocks update the sum without the lock.
// confirm: race mixed-access
__global__ void add(int *lock, int *sum) {
  if (threadIdx.x) return;
  if (blockIdx.x % 2) {
    *sum += 2; // expect: mixed-access
    return;
  }
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  *sum += 1;
  __threadfence();
  atomicExch(lock, 0);
}
int main() { int *p; cudaMalloc(&p, 8); cudaMemset(p, 0, 8); add<<<2, 32>>>(p, p + 1); return cudaDeviceSynchronize(); }
