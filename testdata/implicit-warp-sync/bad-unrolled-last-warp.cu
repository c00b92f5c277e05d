// The last warp of a reduction counts on lock step.
// confirm: race implicit-warp-sync
__device__ void finish(volatile int *cells, unsigned lane) {
  cells[lane] += cells[lane + 32];
  cells[lane] += cells[lane + 16]; // expect: implicit-warp-sync
  cells[lane] += cells[lane + 8];
  cells[lane] += cells[lane + 4];
  cells[lane] += cells[lane + 2];
  cells[lane] += cells[lane + 1];
}
__global__ void reduce(int *out) {
  __shared__ int cells[64];
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x < 32) finish(cells, threadIdx.x);
  if (threadIdx.x == 0) out[blockIdx.x] = cells[0];
}
int main() { int *p; cudaMalloc(&p, 8); reduce<<<2, 64>>>(p); return cudaDeviceSynchronize(); }
