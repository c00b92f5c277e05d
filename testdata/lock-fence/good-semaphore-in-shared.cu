// A block-scope semaphore guards shared memory.
#include <cuda/semaphore>
__global__ void add(int *out) {
  __shared__ cuda::binary_semaphore<cuda::thread_scope_block> gate;
  __shared__ int sum;
  if (threadIdx.x == 0) { new (&gate) cuda::binary_semaphore<cuda::thread_scope_block>(1); sum = 0; }
  __syncthreads();
  gate.acquire();
  sum += threadIdx.x;
  gate.release();
  __syncthreads();
  out[blockIdx.x] = sum;
}
