// The first slice does not wait and the last does not release, and the fences sit under those tests.
__global__ void reduce(volatile int *turns, float *tile, int slices) {
  const int slice = blockIdx.y;
  if (slice > 0) {
    if (threadIdx.x == 0) while (turns[blockIdx.x] != slice) {}
    __syncthreads();
    __threadfence();
  }
  tile[blockIdx.x * blockDim.x + threadIdx.x] += slice;
  if (slice + 1 < slices) {
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) turns[blockIdx.x] = slice + 1;
  }
}
// gap: hand-off
