// A barrier over the grid, made of a counter.
__device__ unsigned arrived;

__device__ void grid_barrier(unsigned goal) {
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(&arrived, 1);
    while (atomicCAS(&arrived, goal, goal) != goal) {
    }
    __threadfence();
  }
  __syncthreads();
}

__global__ void steps(float *a, float *b) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int s = 1; s <= 4; s++) {
    b[i] = a[(i + 256) % 1024];
    grid_barrier(gridDim.x * (2 * s - 1));
    a[i] = b[(i + 256) % 1024];
    grid_barrier(gridDim.x * 2 * s);
  }
}

void run(float *a, float *b) {
  void *args[] = {&a, &b};
  cudaLaunchCooperativeKernel((void *)steps, 4, 256, args);
}
