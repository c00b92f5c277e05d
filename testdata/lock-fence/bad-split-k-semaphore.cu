// Blocks pass a semaphore on in turn. The barriers are there, and the fences are not.
__global__ void split_k_epilogue(float *tile, const float *partial, volatile int *semaphore) {
  const int slice = blockIdx.z;
  if (threadIdx.x == 0)
    while (*semaphore != slice) {}
  __syncthreads();

  tile[threadIdx.x] += partial[slice * blockDim.x + threadIdx.x]; // expect: lock-fence

  __syncthreads();
  if (threadIdx.x == 0)
    *semaphore = slice + 1;
}

void reduce_slices(float *tile, const float *partial, int *semaphore) {
  split_k_epilogue<<<dim3(1, 1, 4), 128>>>(tile, partial, semaphore);
}
