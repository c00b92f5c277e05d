// A grid-wide sync, launched in the way that the argument names.
#include <cooperative_groups.h>
#include <string>

__global__ void meet(int *cells) {
  cooperative_groups::this_grid().sync(); // flagged
  cells[blockIdx.x] = 1;
}

int main(int, char **arguments) {
  const std::string mode = arguments[1];
  int *cells, processors, blocks_each;
  cudaMalloc(&cells, 1 << 20);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, meet, 1024, 0);
  void *parameters[] = {&cells};
  const int blocks = processors * blocks_each + (mode == "too_large");
  if (mode == "cooperative" || mode == "too_large")
    cudaLaunchCooperativeKernel((void *)meet, blocks, 1024, parameters);
  else
    meet<<<2, 32>>>(cells);
  return mode != "unsynchronised" && (cudaGetLastError() || cudaDeviceSynchronize());
}
