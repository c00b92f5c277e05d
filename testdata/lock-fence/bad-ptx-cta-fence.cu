// `membar.cta` stops at the block, and the whole grid takes the lock.
#define FENCE(level) asm volatile("membar." #level ";" ::: "memory")

__global__ void extend(int *lock, int *length) {
  if (threadIdx.x == 0) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    FENCE(gl);
    *length += blockDim.x; // expect: lock-fence
    FENCE(cta);
    atomicExch(lock, 0);
  }
}

void extend_all(int *lock, int *length, int blocks) { extend<<<blocks, 128>>>(lock, length); }
