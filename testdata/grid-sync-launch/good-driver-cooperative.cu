// Both driver launches are cooperative, one by its name and one by its attribute.
#include "shift_kernel.cuh"
#include <cuda.h>

void shift_twice(CUdeviceptr cells, CUstream stream) {
  CUfunction function;
  cudaGetFuncBySymbol(&function, (const void *)shift);
  void *params[] = {&cells};
  cuLaunchCooperativeKernel(function, 2, 1, 1, 64, 1, 1, 0, stream, params);

  CUlaunchAttribute attribute;
  attribute.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
  attribute.value.cooperative = 1;
  CUlaunchConfig config = {2, 1, 1, 64, 1, 1, 0, stream, &attribute, 1};
  cuLaunchKernelEx(&config, function, params, nullptr);
}
