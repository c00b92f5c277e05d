// The scope is in the PTX.
__global__ void count(unsigned *total) {
  asm volatile("red.relaxed.cta.global.add.u32 [%0], 1;" ::"l"(total) : "memory"); // expect: narrow-scope
}
void run(unsigned *total, int blocks) { count<<<blocks, 64>>>(total); }
