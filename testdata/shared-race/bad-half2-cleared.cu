// A half2 is cleared with `= {}` while another warp converts it.
#include <cuda_fp16.h>
__global__ void k(float *data) {
  __shared__ half2 cells[128];
  cells[threadIdx.x] = {};
  data[threadIdx.x] = cells[127 - threadIdx.x].x; // expect: shared-race
}

void start(float *data) { k<<<1, 128>>>(data); }
