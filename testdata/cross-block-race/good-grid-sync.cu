// A sync of the grid parts the writes from the reads.
#include <cooperative_groups.h>
__global__ void rotate(int *cells) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  int next = cells[(i + 1) % (gridDim.x * blockDim.x)];
  cooperative_groups::this_grid().sync();
  cells[i] = next;
}
int main() {
  int *p;
  void *arguments[] = {&p};
  cudaMalloc(&p, 1024);
  cudaLaunchCooperativeKernel((void *)rotate, 4, 64, arguments);
  return cudaDeviceSynchronize();
}
