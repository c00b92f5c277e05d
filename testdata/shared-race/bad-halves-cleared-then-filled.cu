// The late clearing may overwrite a sum.
#include <cuda_fp16.h>

__global__ void __launch_bounds__(128) sums(const half *in, half *out) {
  __shared__ half row[128];
  row[threadIdx.x] = -1000.0f;
  if (threadIdx.x % 32 == 0)
    for (int i = threadIdx.x / 32; i < 128; i += 4)
      row[i] = in[i] * in[threadIdx.x]; // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = row[threadIdx.x];
}
