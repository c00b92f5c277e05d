// The edge of each block reads a cell that its neighbour overwrites.
// confirm: race cross-block-race
__global__ void relax(float *cells, int n, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < steps; step++) {
    float mean = i > 0 && i < n - 1 ? (cells[i - 1] + cells[i + 1]) / 2 : 1; // expect: cross-block-race
    __syncthreads();
    if (i < n) cells[i] = mean;
    __syncthreads();
  }
}
int main() { float *p; cudaMalloc(&p, 1024); cudaMemset(p, 0, 1024); relax<<<4, 64>>>(p, 256, 3); return cudaDeviceSynchronize(); }
