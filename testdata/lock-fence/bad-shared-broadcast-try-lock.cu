// The leader's try-lock reaches the block through shared memory, and nothing fences.
__global__ void merge(int *lock, float *row) {
  __shared__ bool won;
  do {
    __syncthreads();
    if (threadIdx.x == 0) won = atomicCAS(lock, 0, 1) == 0;
    __syncthreads();
  } while (!won);
  row[threadIdx.x] += 1; // expect: lock-fence
  __syncthreads();
  if (threadIdx.x == 0) atomicExch(lock, 0);
}
