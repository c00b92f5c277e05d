// The lanes share a word, but each takes a bit of its own.
__global__ void add(unsigned *bits, int *sums) {
  const int k = threadIdx.x & 31;
  const unsigned bit = 1u << k;
  while (atomicOr(bits, bit) & bit) {}
  __threadfence();
  sums[k]++;
  __threadfence();
  atomicAnd(bits, ~bit);
}
