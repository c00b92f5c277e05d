// The warp leaves the loop together, and each winner has released by then.
__global__ void scatter_add(double *y, int *locks, const int *row, const double *value) {
  const int k = blockIdx.x * blockDim.x + threadIdx.x;
  const int r = row[k];
  bool pending = true;
  while (__any_sync(0xffffffffu, pending)) {
    if (pending && atomicCAS(locks + r, 0, 1) == 0) {
      __threadfence();
      y[r] += value[k];
      __threadfence();
      atomicExch(locks + r, 0);
      pending = false;
    }
  }
}
