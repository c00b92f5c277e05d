// The inner test of the lock is a plain load.
__global__ void add(int *lock, int *sum) {
  if (threadIdx.x) return;
  do {
    while (*lock) {} // expect: plain-poll
  } while (atomicExch(lock, 1));
  __threadfence();
  ++*sum;
  __threadfence();
  atomicExch(lock, 0);
}
