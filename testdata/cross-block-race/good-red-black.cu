// One colour is written, and the other read.
__global__ void relax(float *cells, int n, int colour) {
  int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + colour;
  if (i > 0 && i < n - 1) cells[i] = (cells[i - 1] + cells[i + 1]) / 2;
}
