// The lock is ordered well in PTX, but every lane takes it.
__device__ __forceinline__ unsigned cas_acquire(unsigned *p, unsigned from, unsigned to) {
  unsigned old;
  asm volatile("atom.acquire.gpu.cas.b32 %0, [%1], %2, %3;"
               : "=r"(old) : "l"(p), "r"(from), "r"(to) : "memory");
  return old;
}

__global__ void append(unsigned *lock, int *length, int *list) {
  while (cas_acquire(lock, 0, 1) != 0) {} // expect: warp-spin
  list[(*length)++] = threadIdx.x;
  asm volatile("st.release.gpu.u32 [%0], 0;" ::"l"(lock) : "memory");
}
