// `cuLaunchKernel` is a plain launch, and the handle comes from the kernel's symbol.
#include "shift_kernel.cuh"
#include <cuda.h>

CUresult shift_by_driver(CUdeviceptr cells, CUstream stream) {
  cudaFunction_t function;
  cudaGetFuncBySymbol(&function, reinterpret_cast<const void *>(&shift));
  void *params[] = {&cells};
  return cuLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, stream, params, nullptr); // expect: grid-sync-launch
}
