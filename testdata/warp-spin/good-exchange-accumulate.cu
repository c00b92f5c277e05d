// The exchange loop carries a sum along, and never waits.
__global__ void add(float *sum, const float *in) {
  float carry = in[threadIdx.x];
  while ((carry = atomicExch(sum, atomicExch(sum, 0.0f) + carry)) != 0.0f) {}
}
