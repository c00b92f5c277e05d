// The value is its own flag, and is read with a plain load.
__global__ void wait(const float *x, float *out) {
  float v;
  while (isnan(v = x[blockIdx.x])) {} // expect: plain-poll
  out[blockIdx.x] = v;
}
