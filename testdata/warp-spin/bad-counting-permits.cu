// More lanes ask for a permit than there are permits.
__device__ int permits = 4;
__device__ void down() {
  for (;;) { // expect: warp-spin
    int seen = *(volatile int *)&permits;
    if (seen > 0 && atomicCAS(&permits, seen, seen - 1) == seen) return;
  }
}
__global__ void use(int *out) {
  down();
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  atomicAdd(&permits, 1);
}
