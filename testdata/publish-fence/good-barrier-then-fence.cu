// The leader's fence covers all that the barrier ordered before it.
__global__ void pass(int *tile, volatile int *flag, int *out) {
  if (blockIdx.x == 0) {
    tile[threadIdx.x] = threadIdx.x + 1;
    __syncthreads();
    if (threadIdx.x == 0) { __threadfence(); *flag = 1; }
  } else {
    if (threadIdx.x == 0) { while (!*flag) {} __threadfence(); }
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x];
  }
}
int main() { int *p; cudaMalloc(&p, 2048); cudaMemset(p, 0, 2048); pass<<<2, 128>>>(p, p + 500, p + 128); return cudaDeviceSynchronize(); }
