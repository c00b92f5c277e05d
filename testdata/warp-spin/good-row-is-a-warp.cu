// Rows are 32 wide, so `threadIdx.x == 0` is one lane of each warp.
constexpr unsigned kCols = 32, kRows = 8;

__global__ void first_column(const float *m, float *sum, int *lock) {
  if (threadIdx.x > 0) return;
  const float v = m[(blockIdx.x * kRows + threadIdx.y) * kCols];
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  *sum += v;
  __threadfence();
  atomicExch(lock, 0);
}

void sum_first_column(const float *m, int rows, float *sum, int *lock) {
  const dim3 block{kCols, kRows};
  first_column<<<rows / kRows, block>>>(m, sum, lock);
}
