// One macro fills in the cooperative attribute, and another launches.
#include "shift_kernel.cuh"

#define SETUP_LAUNCH(blocks, threads, stream)                      \
  cudaLaunchConfig_t cfg = {blocks, threads, 0, stream, nullptr, 0}; \
  cudaLaunchAttribute attr[1];                                     \
  attr[0].id = cudaLaunchAttributeCooperative;                     \
  attr[0].val.cooperative = 1;                                     \
  cfg.attrs = attr;                                                \
  cfg.numAttrs = 1
#define LAUNCH(kernel, ...) cudaLaunchKernelEx(&cfg, kernel, __VA_ARGS__)

void shift_cells(int *cells, cudaStream_t stream) {
  SETUP_LAUNCH(4, 64, stream);
  LAUNCH(shift, cells);
}
