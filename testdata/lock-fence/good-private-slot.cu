// Each holder writes only its own slot, which no other thread touches.
__global__ void time_the_lock(int *lock, long long *waited) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  const long long start = clock64();
  for (bool done = false; !done;) {
    if (atomicCAS(lock, 0, 1) == 0) {
      waited[me] = clock64() - start;
      atomicExch(lock, 0);
      done = true;
    }
  }
}
