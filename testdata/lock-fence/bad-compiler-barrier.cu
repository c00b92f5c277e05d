// An empty asm stops the compiler and not the hardware.
__global__ void add(int *lock, int *sum) {
  if (threadIdx.x) return;
  while (atomicCAS(lock, 0, 1)) {}
  asm volatile("" ::: "memory");
  *sum += 1; // expect: lock-fence
  asm volatile("" ::: "memory");
  atomicExch(lock, 0);
}
