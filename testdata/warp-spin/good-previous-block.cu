// All lanes wait, but for a word that the block before theirs writes.
__global__ void carry_chain(volatile unsigned *carry, const unsigned *digits, unsigned *out) {
  unsigned in = 0;
  if (blockIdx.x > 0)
    while ((in = carry[blockIdx.x - 1]) == 0) {}
  out[blockIdx.x * blockDim.x + threadIdx.x] = in >> 1;
  if (threadIdx.x == 0)
    carry[blockIdx.x] = ((in >> 1) + digits[blockIdx.x]) << 1 | 1;
}
