// The launch passes one buffer twice.
__global__ void stencil(const float *in, float *out) {
  int i = threadIdx.x + 1;
  out[i] = in[i - 1] + in[i + 1]; // expect: global-race
}

void go() {
  float *p;
  cudaMalloc(&p, 4096);
  stencil<<<1, 256>>>(p, p);
}
