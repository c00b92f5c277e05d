// Of the lanes that want one bucket, the lowest takes its lock for them all.
__global__ void add(int *locks, int *sums, const int *keys) {
  const int k = keys[blockIdx.x * blockDim.x + threadIdx.x];
  const unsigned peers = __match_any_sync(__activemask(), k);
  if ((threadIdx.x & 31) == __ffs(peers) - 1) {
    while (atomicCAS(&locks[k], 0, 1)) {}
    __threadfence();
    sums[k] += __popc(peers);
    __threadfence();
    atomicExch(&locks[k], 0);
  }
}
