// Where cooperative launches are not supported, the fallback runs the same kernel plainly.
#include "shift_kernel.cuh"

void shift_cells(int *cells) {
  int supported = 0;
  cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0);
  if (supported) {
    void *args[] = {&cells};
    cudaLaunchCooperativeKernel((void *)shift, 2, 64, args, 0, 0);
  } else {
    shift<<<2, 64>>>(cells); // expect: grid-sync-launch
  }
}
