// Of two kernels with one name, the one that is launched plainly has no sync.
#include "shift_kernel.cuh"

__global__ void shift(unsigned *bits, int by) { bits[blockIdx.x * blockDim.x + threadIdx.x] <<= by; }

void run(unsigned *bits) { shift<<<4, 64>>>(bits, 3); }
