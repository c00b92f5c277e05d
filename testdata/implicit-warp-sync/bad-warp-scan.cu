// A scan within each warp, with nothing between its steps.
__global__ void scan(int *values) {
  __shared__ volatile int cells[256];
  unsigned lane = threadIdx.x & 31;
  cells[threadIdx.x] = values[blockIdx.x * 256 + threadIdx.x];
  for (unsigned step = 1; step < 32; step *= 2)
    if (lane >= step) cells[threadIdx.x] += cells[threadIdx.x - step]; // expect: implicit-warp-sync
  values[blockIdx.x * 256 + threadIdx.x] = cells[threadIdx.x];
}
