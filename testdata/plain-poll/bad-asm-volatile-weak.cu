// The asm is volatile, but its load is cached in L1.
__global__ void wait(int *flag) {
  int v;
  do asm volatile("ld.global.ca.s32 %0, [%1];" : "=r"(v) : "l"(flag)); // expect: plain-poll
  while (!v);
}
