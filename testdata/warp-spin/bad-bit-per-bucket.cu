// Each bucket has one bit of a shared word, and two lanes can have the same bucket.
__global__ void add(unsigned *bits, int *sums, const int *keys) {
  const int k = keys[threadIdx.x] & 31;
  const unsigned bit = 1u << k;
  while (atomicOr(bits, bit) & bit) {} // expect: warp-spin
  __threadfence();
  sums[k]++;
  __threadfence();
  atomicAnd(bits, ~bit);
}
