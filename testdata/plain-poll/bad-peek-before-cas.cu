// The plain peek can keep the CAS from ever being tried.
__global__ void add(int *lock, int *sum) {
  if (threadIdx.x) return;
  while (*lock != 0 || atomicCAS(lock, 0, 1) != 0) {} // expect: plain-poll
  __threadfence();
  ++*sum;
  __threadfence();
  atomicExch(lock, 0);
}
