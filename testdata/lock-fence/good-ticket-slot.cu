// The slot that is written under the lock comes from an atomic counter, so it is the thread's own.
__global__ void log_in(int *lock, int *count, int *log) {
  if (threadIdx.x) return;
  while (atomicCAS(lock, 0, 1)) {}
  log[atomicAdd(count, 1)] = blockIdx.x;
  atomicExch(lock, 0);
}
