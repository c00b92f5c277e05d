// The ballot and the branch test the same bits of the data.
__global__ void sum_marked(unsigned *values) {
  unsigned own = values[blockIdx.x * blockDim.x + threadIdx.x];
  unsigned mask = __ballot_sync(0xffffffff, own & 8);
  if (own & 8) own = __shfl_sync(mask, own, __ffs(mask) - 1);
  values[blockIdx.x * blockDim.x + threadIdx.x] = own;
}
