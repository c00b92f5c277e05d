// An asynchronous copy is read before its wait.
// flags: -arch=sm_80
#include <cuda_pipeline.h>
__global__ void k(float *data) {
  __shared__ float cells[128];
  __pipeline_memcpy_async(&cells[threadIdx.x], &data[threadIdx.x], 4);
  __pipeline_commit();
  __syncthreads();
  data[128 + threadIdx.x] = cells[127 - threadIdx.x]; // expect: async-wait
}

void start(float *data) { k<<<1, 128>>>(data); }
