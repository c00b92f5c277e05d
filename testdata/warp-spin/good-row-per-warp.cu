// A warp solves one row, so the rows that it waits for belong to other warps.
__global__ void solve(const int *start, const int *column, volatile int *ready, volatile float *x) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int j = start[row] + lane; j < start[row + 1] - 1; j += 32) {
    while (!ready[column[j]]) {}
    __threadfence();
    sum += x[column[j]];
  }
  for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (lane == 0) {
    x[row] = sum;
    __threadfence();
    ready[row] = 1;
  }
}
