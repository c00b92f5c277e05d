// The second call writes the scratch array while warps still read the first call's result.
__device__ float block_sum(float own) {
  __shared__ float parts[8];
  for (int step = 16; step; step /= 2) own += __shfl_xor_sync(0xffffffff, own, step);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = own; // expect: shared-race
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 8; i++) sum += parts[i];
  return sum;
}
__global__ void normalise(float *rows) {
  float own = rows[blockIdx.x * 256 + threadIdx.x], mean = block_sum(own) / 256;
  rows[blockIdx.x * 256 + threadIdx.x] = (own - mean) * rsqrtf(block_sum((own - mean) * (own - mean)));
}
