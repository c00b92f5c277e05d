// The constant is a call of one of the compiler's builtins, which orders nothing.
#include <cmath>
__global__ void largest(float *values) {
  __shared__ float parts[32];
  float own = fmaxf(-INFINITY, values[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = own;
  own = threadIdx.x < blockDim.x / 32 ? parts[threadIdx.x] : -INFINITY; // expect: shared-race
  __syncthreads();
  values[blockIdx.x * blockDim.x + threadIdx.x] = own;
}
