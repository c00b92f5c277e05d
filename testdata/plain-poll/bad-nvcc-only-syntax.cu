// clang refuses the first three things here, which nvcc takes, and the poll must still be found.
__global__ void wait(int *flag, unsigned long long *times) {
  __shared__ struct Slot { int value = 0; } slot;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(times[0]));
  asm volatile("st.volatile.u32 [%1], %0;" ::"r"(1) "l"(flag) : "memory");
  while (slot.value == 0) {} // expect: plain-poll
}
