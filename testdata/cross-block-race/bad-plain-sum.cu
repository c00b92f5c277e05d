// Each block's leader adds to one word with no atomic.
__global__ void total(const float *in, float *sum) {
  if (threadIdx.x == 0) *sum += in[blockIdx.x]; // expect: cross-block-race
}
