// Only the read shows that the block has 64 threads. A larger one would fold its stores together.
__global__ void rotate(int *values) {
  __shared__ int cells[64];
  cells[(threadIdx.x + 5) % 64] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = cells[threadIdx.x];
}
