// A lane gives up after a few tries and defers its item, so the warp always moves on.
__global__ void try_merge(int *lock, int *total, const int *items, int *deferred) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool mine = false;
  for (int attempt = 0; attempt < 8 && !mine; ++attempt)
    mine = atomicCAS(lock, 0, 1) == 0;
  deferred[i] = !mine;
  if (mine) {
    __threadfence();
    *total += items[i];
    __threadfence();
    atomicExch(lock, 0);
  }
}
