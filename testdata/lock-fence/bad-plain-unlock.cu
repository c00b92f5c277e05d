// A plain store is no release, even after a fence.
__global__ void tally(int *lock, int *votes, const int *ballots) {
  if (threadIdx.x == 0) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    votes[ballots[blockIdx.x]]++; // expect: lock-fence
    __threadfence();
    *lock = 0;
  }
}
