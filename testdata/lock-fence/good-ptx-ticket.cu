// The ticket is read with `ld.acquire` and passed on with `red.release`.
__device__ unsigned load_acquire(const unsigned *p) {
  unsigned v;
  asm volatile("ld.global.acquire.gpu.u32 %0, [%1];" : "=r"(v) : "l"(p) : "memory");
  return v;
}

__global__ void fold(unsigned *issued, unsigned *called, unsigned *hash) {
  if (threadIdx.x != 0) return;
  for (const unsigned mine = atomicAdd(issued, 1); load_acquire(called) != mine;) {}
  *hash = *hash * 33 ^ blockIdx.x;
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(called) : "memory");
}
