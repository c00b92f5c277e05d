// One of the two kernels that the pointer can hold syncs the grid.
#include "shift_kernel.cuh"

__global__ void clear(int *cells) { cells[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

void apply(int *cells, bool reset) {
  void (*kernel)(int *) = reset ? clear : shift;
  kernel<<<4, 32>>>(cells); // expect: grid-sync-launch
}
