// A lane waits for a child that another lane has marked as busy, and fills in afterwards.
constexpr int kBusy = -2;
__global__ void insert(volatile int *child, const int *cell) {
  const int body = blockIdx.x * blockDim.x + threadIdx.x, at = cell[body];
  int old;
  do { // expect: warp-spin
    old = atomicExch((int *)&child[at], kBusy);
  } while (old == kBusy);
  __threadfence();
  child[at] = old < 0 ? body : old;
}
