// The `asm` is volatile, but `ld.global.nc` may be served by a stale cache line for ever.
#define LOAD(dst, src) asm volatile("ld.global.nc.L1::evict_last.u32 %0, [%1];" : "=r"(dst) : "l"(src))

__global__ void consume(const unsigned *head, unsigned *out) {
  unsigned h = 0;
  while (h == 0) LOAD(h, head); // expect: plain-poll
  out[threadIdx.x] = h;
}
