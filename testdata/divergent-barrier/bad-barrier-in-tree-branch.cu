// The barrier is inside the test that thins out the threads.
// confirm: divergence|hang divergent-barrier
__global__ void reduce(int *out) {
  __shared__ int cells[128];
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  for (unsigned step = 64; step; step /= 2)
    if (threadIdx.x < step) {
      cells[threadIdx.x] += cells[threadIdx.x + step];
      __syncthreads(); // expect: divergent-barrier
    }
  out[threadIdx.x] = threadIdx.x ? 0 : cells[0];
}
int main() { int *p; cudaMalloc(&p, 512); reduce<<<1, 128>>>(p); return cudaDeviceSynchronize(); }
