// The leader fences, and the barriers carry that order to and from the rest of the block.
__device__ void block_lock(int *m) {
  if (threadIdx.x == 0) {
    while (atomicCAS(m, 0, 1) != 0) {}
    __threadfence();
  }
  __syncthreads();
}

__device__ void block_unlock(int *m) {
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicExch(m, 0);
  }
}

__global__ void add_rows(float *sum, const float *rows, int width, int *m) {
  block_lock(m);
  for (int c = threadIdx.x; c < width; c += blockDim.x) sum[c] += rows[blockIdx.x * width + c];
  block_unlock(m);
}
