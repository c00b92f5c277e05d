// Each warp waits for the one before it, lane by lane.
__global__ void chain(int *out) {
  __shared__ volatile int value[256];
  value[threadIdx.x] = 0;
  __syncthreads();
  int v = 1;
  if (threadIdx.x >= 32) while ((v = value[threadIdx.x - 32]) == 0) {}
  value[threadIdx.x] = v + 1;
  out[threadIdx.x] = v;
}
