// Under the lock there are only atomics, a table that nobody writes and a slot of the block's own.
__global__ void add(int *lock, int *a, int *b, const int *__restrict__ table, int *seen) {
  if (threadIdx.x) return;
  while (atomicCAS(lock, 0, 1)) {}
  const int v = table[atomicAdd(a, 1) & 7];
  seen[blockIdx.x] = atomicAdd(b, v);
  atomicExch(lock, 0);
}
