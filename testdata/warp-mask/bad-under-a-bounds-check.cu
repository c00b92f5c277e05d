// The last warp is cut short.
__global__ void b2(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float v = in[i];
    for (int o = 16; o; o /= 2)
      v += __shfl_down_sync(~0u, v, o); // expect: warp-mask
    if (threadIdx.x % 32 == 0)
      atomicAdd(out, v);
  }
}
