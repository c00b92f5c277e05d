// Blocks arrive atomically, and then read the counter plainly.
// allow: grid-spin
__device__ unsigned arrived;

__device__ void global_barrier(unsigned goal) {
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(&arrived, 1);
    while (arrived < goal); // expect: plain-poll
    __threadfence();
  }
  __syncthreads();
}

__global__ void two_phases(float *a, float *b) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  a[i] = i;
  global_barrier(gridDim.x);
  b[i] = a[n - 1 - i];
}
