// Every thread stores another value.
__global__ void last(const float *in, float *out) {
  out[blockIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x]; // expect: global-race
}
