// All threads increment one shared word.
__global__ void count(const int *in, int *out) {
  __shared__ int hits;
  if (threadIdx.x == 0) hits = 0;
  __syncthreads();
  if (in[blockIdx.x * blockDim.x + threadIdx.x] > 0) hits++; // expect: shared-race
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = hits;
}
