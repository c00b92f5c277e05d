// The outer loop is atomic, but the inner one waits for the holder with a plain load.
__global__ void add(int *lock, int *sum) {
  if (threadIdx.x == 0) {
    while (atomicCAS(lock, 0, 1) != 0) {
      while (*lock != 0) {} // expect: plain-poll
    }
    __threadfence();
    *sum += 1;
    __threadfence();
    atomicExch(lock, 0);
  }
}
