// Lane 0 leaves a value for its warp, and a shuffle is no barrier.
// confirm: race implicit-warp-sync
__global__ void spread(int *out) {
  __shared__ int slots[4];
  int warp = threadIdx.x / 32;
  if (threadIdx.x % 32 == 0) slots[warp] = warp + blockIdx.x + 1;
  int other = __shfl_xor_sync(0xffffffff, threadIdx.x, 1);
  out[blockIdx.x * 128 + threadIdx.x] = slots[warp] + other; // expect: implicit-warp-sync
}
int main() { int *p; cudaMalloc(&p, 1024); spread<<<2, 128>>>(p); return cudaDeviceSynchronize(); }
