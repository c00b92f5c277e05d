// Every lane arrives before any lane waits.
__global__ void meet(int *out) {
  __shared__ int arrived;
  if (threadIdx.x == 0) arrived = 0;
  __syncthreads();
  for (int round = 1; round <= 4; round++) {
    atomicAdd(&arrived, 1);
    while (atomicAdd(&arrived, 0) < round * blockDim.x) {}
    out[threadIdx.x] += round;
  }
}
