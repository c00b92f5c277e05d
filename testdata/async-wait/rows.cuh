#include <cuda_pipeline.h>

template <int COLUMNS, int ROWS> __global__ void mirror_rows(int *cells) {
  __shared__ int tile[1024];
  int own = threadIdx.y * COLUMNS + threadIdx.x;
  __pipeline_memcpy_async(&tile[own], &cells[own], sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  cells[own] = tile[ROWS * COLUMNS - 1 - own];
}

template <int COLUMNS> void mirror(int *cells, bool is_extended) {
  cudaLaunchConfig_t config;
  if (is_extended)
    config = {1, dim3(COLUMNS, 5)};
  cudaMemset(cells, 0, sizeof(int));
  if (is_extended)
    cudaLaunchKernelEx(&config, mirror_rows<COLUMNS, 5>, cells);
  else
    mirror_rows<COLUMNS, 5><<<1, dim3(COLUMNS, 5)>>>(cells);
}
