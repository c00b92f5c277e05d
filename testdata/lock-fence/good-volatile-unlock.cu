// A volatile store after a fence is a release. System fences are wider than needed.
__global__ void tally(int *lock, int *votes, const int *ballots) {
  if (threadIdx.x == 0) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence_system();
    votes[ballots[blockIdx.x]]++;
    __threadfence_system();
    *(volatile int *)lock = 0;
  }
}
