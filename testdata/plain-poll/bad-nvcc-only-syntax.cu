// nvcc takes all of this and clang does not. The poll must still be found.
#define UNROLL #pragma unroll
__global__ void wait(int *flag, unsigned long long *times) {
  __shared__ struct Slot { int value = 0; } slot;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(times[0]));
  asm volatile("st.volatile.u32 [%1], %0;" ::"r"(1) "l"(flag) : "memory");
  UNROLL
  for (int i = 1; i < 4; i++) times[i] = 0;
  while (slot.value == 0) {} // expect: plain-poll
}
