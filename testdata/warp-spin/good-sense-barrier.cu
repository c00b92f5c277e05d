// One thread of each block arrives. The last resets the count and flips the sense.
__device__ unsigned count;
__device__ volatile unsigned sense;
__device__ void meet(unsigned &mine) {
  __syncthreads();
  if (threadIdx.x == 0) {
    mine ^= 1;
    __threadfence();
    if (atomicAdd(&count, 1) == gridDim.x - 1) {
      count = 0;
      __threadfence();
      sense = mine;
    } else {
      while (sense != mine) {}
    }
    __threadfence();
  }
  __syncthreads();
}
__global__ void relax(float *a, float *b, int steps) {
  unsigned mine = 0;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int s = 0; s < steps; s++) {
    b[i] = a[i + 1];
    meet(mine);
    a[i] = b[i + 1];
    meet(mine);
  }
}
// gap: data
