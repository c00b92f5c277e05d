// The last block is cut short.
__global__ void b1(const float *in, float *out, int n) {
  __shared__ float s[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    s[threadIdx.x] = in[i];
    __syncthreads(); // expect: divergent-barrier
    out[i] = s[0];
  }
}
