// Two locks guard one sum.
// confirm: race mixed-access
__global__ void add(int *locks, int *sum) {
  if (threadIdx.x) return;
  int *lock = locks + blockIdx.x % 2;
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  *sum += 1; // expect: mixed-access
  __threadfence();
  atomicExch(lock, 0);
}
int main() { int *p; cudaMalloc(&p, 12); cudaMemset(p, 0, 12); add<<<4, 32>>>(p, p + 2); return cudaDeviceSynchronize(); }
