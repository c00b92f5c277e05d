// The work list is voted afresh after each lane has been served.
__global__ void add(int *locks, int *sums, const int *keys) {
  const int lane = threadIdx.x & 31;
  int key = keys[threadIdx.x];
  bool pending = key >= 0;
  unsigned todo;
  while ((todo = __ballot_sync(~0u, pending))) {
    const int served = __ffs(todo) - 1, k = __shfl_sync(~0u, key, served);
    if (lane == served) {
      while (atomicExch(locks + k, 1)) {}
      __threadfence();
      sums[k]++;
      __threadfence();
      atomicExch(locks + k, 0);
      pending = false;
    }
  }
}
