// The goal is written before a barrier, and never again.
__global__ void wait(volatile int *count, int n) {
  __shared__ int goal;
  if (threadIdx.x == 0) goal = n;
  __syncthreads();
  if (threadIdx.x == 0) while (*count < goal) {}
}
