// The first lane of a ballot takes the lock for all the lanes that have a hit.
__global__ void count_hits(const float *t, int *hits, int *lock) {
  const bool hit = t[blockIdx.x * blockDim.x + threadIdx.x] > 0.f;
  const unsigned voters = __ballot_sync(0xffffffffu, hit);
  const int leader = __ffs(voters) - 1;
  if (int(threadIdx.x % 32) == leader) {
    while (atomicCAS(lock, 0, 1) == 1) {}
    __threadfence();
    *hits += __popc(voters);
    __threadfence();
    atomicExch(lock, 0);
  }
}
