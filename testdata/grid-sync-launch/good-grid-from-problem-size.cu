// The launch is cooperative, but a large problem makes it too large, which is worth a note.
#include "shift_kernel.cuh"

cudaError_t shift_cells(int *cells, int n) {
  void *args[] = {&cells};
  const int blocks = (n + 255) / 256;
  return cudaLaunchCooperativeKernel((void *)shift, blocks, 256, args); // expect-note: grid-sync-launch
}
