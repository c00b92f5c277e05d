// A launch from the device is never cooperative.
// flags: -rdc=true
#include "shift_kernel.cuh"

__global__ void parent(int *cells) {
  if (threadIdx.x == 0)
    shift<<<2, 64>>>(cells); // expect: grid-sync-launch
}
