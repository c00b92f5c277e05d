// The lanes that have work are served one at a time.
__global__ void add(int *locks, int *sums, const int *keys) {
  const int k = keys[threadIdx.x], lane = threadIdx.x % warpSize;
  for (unsigned todo = __ballot_sync(~0u, k >= 0); todo; todo &= todo - 1) {
    if (lane != __ffs(todo) - 1) continue;
    while (atomicCAS(&locks[k], 0, 1)) {}
    __threadfence();
    sums[k]++;
    __threadfence();
    atomicExch(&locks[k], 0);
  }
}
