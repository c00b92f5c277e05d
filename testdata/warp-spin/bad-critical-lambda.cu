// A helper runs a lambda under a lock that every lane takes. Two kernels reach the one bug.
template <typename Body> __device__ void critical(unsigned *word, Body &&body) {
  while (atomicOr(word, 1u) & 1u) // expect: warp-spin
    continue;
  __threadfence();
  body();
  __threadfence();
  atomicAnd(word, ~1u);
}

__global__ void scale(unsigned *word, double *product, const double *factors) {
  critical(word, [&] { *product *= factors[threadIdx.x]; });
}

__global__ void shrink(unsigned *word, double *product, const double *divisors) {
  const double d = divisors[threadIdx.x];
  critical(word, [=] { *product /= d; });
}
