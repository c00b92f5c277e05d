// Every lane posts its word before any lane waits.
__global__ void swap_with_partner(unsigned *words, const unsigned *in, unsigned *out) {
  const unsigned me = blockIdx.x * blockDim.x + threadIdx.x;
  atomicExch(&words[me], in[me] | 0x80000000u);
  unsigned theirs;
  do {
    theirs = atomicOr(&words[me ^ 1], 0u);
  } while (theirs == 0);
  out[me] = theirs & 0x7fffffffu;
}
