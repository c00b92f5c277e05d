// The peek is made again under the lock.
__global__ void keep_least(int *lock, int *least, int *owner, const int *in) {
  if (threadIdx.x || in[blockIdx.x] >= *least) return;
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  if (in[blockIdx.x] < *least) { *least = in[blockIdx.x]; *owner = blockIdx.x; }
  __threadfence();
  atomicExch(lock, 0);
}
