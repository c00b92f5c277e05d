// Volatile data is never cached in a register, but nothing orders it with the lock.
// severity: warning
__device__ volatile int hits;
__device__ int hits_lock;

__global__ void hit() {
  if (threadIdx.x % 32 == 0) {
    while (atomicExch(&hits_lock, 1) != 0) {}
    hits = hits + 1; // expect: lock-fence
    atomicExch(&hits_lock, 0);
  }
}
