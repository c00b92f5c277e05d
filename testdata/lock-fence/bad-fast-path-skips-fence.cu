// Only the contended path fences after it gets the lock.
__device__ void acquire(int *word) {
  if (atomicCAS(word, 0, 1) == 0)
    return;
  while (atomicCAS(word, 0, 1) != 0)
    __nanosleep(100);
  __threadfence();
}

__device__ void release(int *word) {
  __threadfence();
  atomicExch(word, 0);
}

__global__ void next_id(int *word, long *counter, long *ids) {
  if (threadIdx.x) return;
  acquire(word);
  ids[blockIdx.x] = ++*counter; // expect: lock-fence
  release(word);
}
