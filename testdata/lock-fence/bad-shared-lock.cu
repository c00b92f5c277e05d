// Warps of one block share a lock in shared memory, with no fence of any scope.
__global__ void block_min(const int *in, int *out) {
  __shared__ int lock;
  __shared__ int least;
  if (threadIdx.x == 0) { lock = 0; least = 0x7fffffff; }
  __syncthreads();
  if ((threadIdx.x & 31) == 0) {
    while (atomicCAS_block(&lock, 0, 1)) {}
    least = min(least, in[blockIdx.x * 8 + threadIdx.x / 32]); // expect: lock-fence
    atomicExch_block(&lock, 0);
  }
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = least;
}
