// Each thread waits for the row above, which the lane before it computes.
__global__ void align(volatile int *progress, volatile int *score, int columns) {
  const int row = threadIdx.x + 1;
  for (int c = 1; c <= columns; c++) {
    while (progress[row - 1] < c) {} // expect: warp-spin
    __threadfence();
    score[row * 64 + c] = score[(row - 1) * 64 + c] + 1;
    __threadfence();
    progress[row] = c;
  }
}
