// Thread 0 announces a tile that the other warps may still be writing.
// confirm: race publish-fence
__global__ void pass(int *tile, volatile int *flag, int *out) {
  if (blockIdx.x == 0) {
    tile[threadIdx.x] = threadIdx.x + 1;
    __threadfence();
    if (threadIdx.x == 0) *flag = 1; // expect: publish-fence
  } else {
    if (threadIdx.x == 0) while (!*flag) {}
    __syncthreads();
    __threadfence();
    out[threadIdx.x] = tile[threadIdx.x];
  }
}
int main() { int *p; cudaMalloc(&p, 2048); cudaMemset(p, 0, 2048); pass<<<2, 128>>>(p, p + 500, p + 128); return cudaDeviceSynchronize(); }
