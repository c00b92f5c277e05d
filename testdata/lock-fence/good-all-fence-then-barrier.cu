// Every thread fences for itself, and a barrier stands between those fences and the unlock.
__global__ void add_slices(float *tile, const float *partial, int *semaphore) {
  if (threadIdx.x == 0)
    while (atomicAdd(semaphore, 0) != blockIdx.x) {}
  __syncthreads();
  __threadfence();
  tile[threadIdx.x] += partial[blockIdx.x * blockDim.x + threadIdx.x];
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) atomicExch(semaphore, blockIdx.x + 1);
}
