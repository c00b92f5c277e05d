// The counter hands out slots, which only a later launch reads.
__global__ void keep(const int *in, int *out, int *count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] > 0) out[atomicAdd(count, 1)] = in[i];
}
__global__ void mark(int *out, int *done) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  atomicAdd(done, 1);
}
