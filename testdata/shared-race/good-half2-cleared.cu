// A barrier stands between the two.
#include <cuda_fp16.h>
__global__ void k(float *data) {
  __shared__ half2 cells[128];
  cells[threadIdx.x] = {};
  __syncthreads();
  data[threadIdx.x] = cells[127 - threadIdx.x].x;
}

void start(float *data) { k<<<1, 128>>>(data); }
