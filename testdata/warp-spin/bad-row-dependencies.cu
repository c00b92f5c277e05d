// A row waits for the rows that it depends on, which other lanes of its warp solve.
__global__ void solve(const int *start, const int *column, const float *value, volatile int *ready,
                      volatile float *x, const float *b, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  float sum = 0;
  for (int j = start[row]; j < start[row + 1] - 1; j++) {
    const int c = column[j];
    while (!ready[c]) {} // expect: warp-spin
    sum += value[j] * x[c];
  }
  x[row] = (b[row] - sum) / value[start[row + 1] - 1];
  __threadfence();
  ready[row] = 1;
}
