// These loops are lock-free: a failed CAS means that another thread has finished.
__device__ double atomic_multiply(double *address, double factor) {
  auto *bits = reinterpret_cast<unsigned long long *>(address);
  unsigned long long old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(__longlong_as_double(assumed) * factor));
  } while (assumed != old);
  return __longlong_as_double(old);
}

__device__ void atomic_max(float *address, float v) {
  int seen = __float_as_int(*address);
  while (__int_as_float(seen) < v) {
    const int was = atomicCAS((int *)address, seen, __float_as_int(v));
    if (was == seen) break;
    seen = was;
  }
}

__global__ void summarise(const float *p, double *product, float *peak) {
  atomic_multiply(product, p[threadIdx.x]);
  atomic_max(peak, p[threadIdx.x]);
}
