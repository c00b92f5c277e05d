// The leader test is on the flattened rank, so the block's shape does not matter.
__global__ void add(int *lock, int *sum) {
  const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  if (rank % warpSize) return;
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  ++*sum;
  __threadfence();
  atomicExch(lock, 0);
}
void run(int *lock, int *sum, int w) { add<<<4, dim3(4, 4, 4)>>>(lock, sum); add<<<4, dim3(w, 2)>>>(lock, sum); }
