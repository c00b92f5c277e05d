// The array allows two rows, and the full mask shows that each is a warp.
__global__ void sum_rows(float *values) {
  __shared__ float cells[64];
  cells[threadIdx.y * 32 + threadIdx.x] = values[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  if (threadIdx.y >= 1) return;
  values[threadIdx.x] = __shfl_xor_sync(0xffffffff, cells[threadIdx.x] + cells[threadIdx.x + 32], 4);
}
