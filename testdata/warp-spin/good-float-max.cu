// Both loops retry a CAS with the value that they last read.
__device__ float fmax_to(float *at, float v) {
  int *word = (int *)at, old = *word, assumed;
  while (v > __int_as_float(old)) {
    assumed = old;
    old = atomicCAS(word, assumed, __float_as_int(v));
    if (old == assumed) break;
  }
  return __int_as_float(old);
}
__device__ void add_byte(unsigned char *at, unsigned v) {
  unsigned *word = (unsigned *)((size_t)at & ~3ull), shift = ((size_t)at & 3) * 8, seen;
  do seen = *word;
  while (atomicCAS(word, seen, seen + (v << shift)) != seen);
}
__global__ void both(float *m, unsigned char *bytes, const float *in) {
  fmax_to(m, in[threadIdx.x]);
  add_byte(bytes + threadIdx.x % 7, 1);
  __syncthreads();
  if (threadIdx.x == 0) *m = 0;
}
// gap: address
