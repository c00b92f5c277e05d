// Each step reads and writes the same array with no barrier between the two.
__global__ void scan(float *values) {
  extern __shared__ float cells[];
  cells[threadIdx.x] = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    if (threadIdx.x >= step) cells[threadIdx.x] += cells[threadIdx.x - step]; // expect: shared-race
  }
  values[blockIdx.x * blockDim.x + threadIdx.x] = cells[threadIdx.x];
}
