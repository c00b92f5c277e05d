// The lock and its data are carved out of dynamic shared memory, with no fences.
__global__ void add(int *out) {
  extern __shared__ char pool[];
  int *lock = (int *)pool, *sum = (int *)(pool + 16);
  if (threadIdx.x == 0) *lock = *sum = 0;
  __syncthreads();
  if (threadIdx.x % 32 == 0) {
    while (atomicCAS(lock, 0, 1)) {}
    *sum += 1; // expect: lock-fence
    atomicExch(lock, 0);
  }
}
