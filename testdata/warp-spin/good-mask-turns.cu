// A walking bit gives each lane its turn.
__global__ void add(int *lock, int *sum) {
  const unsigned mine = 1u << (threadIdx.x & 31);
  for (unsigned turn = 1; turn; turn <<= 1) {
    if (turn & mine) {
      while (atomicCAS(lock, 0, 1)) {}
      __threadfence();
      ++*sum;
      __threadfence();
      atomicExch(lock, 0);
    }
    __syncwarp();
  }
}
