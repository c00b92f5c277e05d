// No launch gives the block's size, but the read is wrong in any block.
__global__ void scale(float *values, const float *factors) {
  __shared__ float factor;
  if (threadIdx.x == 0) factor = factors[blockIdx.x];
  values[blockIdx.x * 128 + threadIdx.x] *= factor; // expect: shared-race
}
