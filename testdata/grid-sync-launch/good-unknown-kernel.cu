// The plain launch gets its kernel from a module, by a name that is known only at run time.
#include "shift_kernel.cuh"
#include <cuda.h>

CUresult launch_named(CUmodule module, const char *name, void **params) {
  CUfunction function;
  cuModuleGetFunction(&function, module, name);
  return cuLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, nullptr, params, nullptr);
}
