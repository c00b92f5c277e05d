// Each pair belongs to its lower thread.
__global__ void sort(int *values) {
  __shared__ int cells[256];
  unsigned own = threadIdx.x;
  cells[own] = values[own];
  __syncthreads();
  for (unsigned run = 2; run <= 256; run *= 2)
    for (unsigned step = run / 2; step; step /= 2) {
      unsigned other = own ^ step;
      if (other > own && (cells[own] > cells[other]) == !(own & run)) {
        int kept = cells[own];
        cells[own] = cells[other];
        cells[other] = kept;
      }
      __syncthreads();
    }
  values[own] = cells[own];
}
int main() { int *p; cudaMalloc(&p, 1024); sort<<<1, 256>>>(p); return cudaDeviceSynchronize(); }
