// The lock is indexed by the warp, so its rivals are exactly the lanes of one warp.
__global__ void per_warp_tally(int *locks, int *tallies, const int *votes) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int *const lock = &locks[thread / warpSize];
  int &tally = tallies[thread / warpSize];
  while (__nv_atomic_exchange_n(lock, 1, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE)) {} // expect: warp-spin
  tally += votes[thread];
  __nv_atomic_store_n(lock, 0, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
}
