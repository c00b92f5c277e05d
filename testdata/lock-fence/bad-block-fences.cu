// Forty blocks take the lock, and its fences reach one block.
__global__ void merge(unsigned *lock, unsigned long long *mask) {
  if (threadIdx.x == 0) {
    while (atomicCAS(lock, 0u, 1u) != 0u) {}
    __threadfence_block();
    *mask |= 1ull << blockIdx.x; // expect: lock-fence
    __threadfence_block();
    atomicExch(lock, 0u);
  }
}

void merge_all(unsigned *lock, unsigned long long *mask) { merge<<<40, 64>>>(lock, mask); }
