// Thread i of block 0 waits for block i, and then lets it go.
__global__ void meet(volatile int *in, volatile int *out, int goal) {
  if (threadIdx.x == 0) in[blockIdx.x] = goal;
  if (blockIdx.x == 0) {
    if (threadIdx.x < gridDim.x) while (in[threadIdx.x] != goal) {}
    __syncthreads();
    if (threadIdx.x < gridDim.x) out[threadIdx.x] = goal;
  }
  if (threadIdx.x == 0) while (out[blockIdx.x] != goal) {}
  __syncthreads();
}
