// The launch passes two buffers.
__global__ void stencil(const float *in, float *out) {
  int i = threadIdx.x + 1;
  out[i] = in[i - 1] + in[i + 1];
}

void go(float *in, float *out) {
  stencil<<<1, 256>>>(in, out);
}
