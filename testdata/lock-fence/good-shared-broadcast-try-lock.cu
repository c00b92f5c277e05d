// The leader's try-lock reaches the block through shared memory, and the leader fences for all.
__global__ void merge(int *lock, float *row) {
  __shared__ bool won;
  do {
    __syncthreads();
    if (threadIdx.x == 0) {
      won = atomicCAS(lock, 0, 1) == 0;
      if (won) __threadfence();
    }
    __syncthreads();
  } while (!won);
  row[threadIdx.x] += 1;
  __syncthreads();
  if (threadIdx.x == 0) { __threadfence(); atomicExch(lock, 0); }
}
