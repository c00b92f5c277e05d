// The PTX names no order, so both operations are relaxed. A "memory" clobber binds the compiler only.
__device__ inline void take(unsigned *p) {
  unsigned was;
  do {
    asm volatile("atom.global.exch.b32 %0, [%1], 1;" : "=r"(was) : "l"(p) : "memory");
  } while (was);
}
__device__ inline void drop(unsigned *p) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], 0;" ::"l"(p) : "memory");
}

__global__ void advance(unsigned *lock, unsigned long long *rng) {
  if (threadIdx.x == 0) {
    take(lock);
    *rng = *rng * 6364136223846793005ull + 1; // expect: lock-fence
    drop(lock);
  }
}
