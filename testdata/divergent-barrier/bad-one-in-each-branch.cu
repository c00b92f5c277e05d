// Two warps wait at different barriers.
// confirm: divergence|hang divergent-barrier
__device__ __noinline__ void fill(int *cells) {
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads(); // expect: divergent-barrier
}
__global__ void split(int *out) {
  __shared__ int cells[32];
  if (threadIdx.x < 32) {
    fill(cells);
  } else {
    __syncthreads();
    out[threadIdx.x] = cells[threadIdx.x - 32];
  }
}
int main() { int *p; cudaMalloc(&p, 256); split<<<1, 64>>>(p); return cudaDeviceSynchronize(); }
