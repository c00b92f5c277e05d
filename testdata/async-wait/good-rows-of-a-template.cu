// No launch tells the block. In one with too many rows, the stages would run into each other.
// flags: -arch=sm_90
#include <cuda_pipeline.h>

template <int COLUMNS, int ROWS, int LAYERS> __global__ void stage_twice(const int *in, int *out) {
  extern __shared__ int room[];
  int sum = 0;
  auto cell = [](int stage) {
    return ((stage * LAYERS + threadIdx.z) * ROWS + threadIdx.y) * COLUMNS + threadIdx.x;
  };
  for (int stage = 0; stage < 2; stage++) {
    __pipeline_memcpy_async(&room[cell(stage)], &in[cell(stage)], sizeof(int));
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  __syncthreads();
  sum += room[cell(0) ^ 1];
  __pipeline_wait_prior(0);
  out[cell(blockIdx.x)] = sum + room[cell(1)];
}
template __global__ void stage_twice<16, 2, 2>(const int *, int *);
