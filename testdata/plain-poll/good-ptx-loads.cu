// Each load is `asm volatile`, and its instruction is strong or bypasses the first cache.
#define DEFINE_LOAD(name, opcode)                                   \
  __device__ unsigned name(const unsigned *p) {                     \
    unsigned v;                                                     \
    asm volatile(opcode ".u32 %0, [%1];" : "=r"(v) : "l"(p));       \
    return v;                                                       \
  }
DEFINE_LOAD(ld_volatile, "ld.volatile.global")
DEFINE_LOAD(ld_relaxed, "ld.relaxed.sys.global")
DEFINE_LOAD(ld_acquire, "ld.global.acquire.gpu")
DEFINE_LOAD(ld_cg, "ld.cg.global")
DEFINE_LOAD(ld_cv, "ld.global.cv")

__global__ void five_gates(const unsigned *gates, int *out) {
  while (!ld_volatile(gates)) {}
  while (!ld_relaxed(gates + 1)) {}
  while (!ld_acquire(gates + 2)) {}
  while (!ld_cg(gates + 3)) {}
  while (!ld_cv(gates + 4)) {}
  out[threadIdx.x] = 1;
}
