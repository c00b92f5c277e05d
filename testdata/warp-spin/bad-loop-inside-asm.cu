// One asm statement holds the whole spin, and each lane runs it.
__global__ void bump(int *lock, int *counter) {
  asm volatile("{ .reg .pred p; .reg .b32 old;\n" // expect: warp-spin
               "SPIN: atom.cas.b32 old, [%0], 0, 1;\n"
               "setp.ne.b32 p, old, 0;\n"
               "@p bra SPIN; }" ::"l"(lock) : "memory");
  __threadfence();
  ++*counter;
  __threadfence();
  atomicExch(lock, 0);
}
