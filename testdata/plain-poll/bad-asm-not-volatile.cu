// The instruction is an acquire, but an `asm` without `volatile` may be hoisted.
__device__ __forceinline__ int load_acquire(const int *p) {
  int v;
  asm("ld.acquire.gpu.s32 %0, [%1];" : "=r"(v) : "l"(p));
  return v;
}

__global__ void consume(const int *head, int *out) {
  while (load_acquire(head) <= 0) {} // expect: plain-poll
  out[threadIdx.x] = 1;
}
