// Replaces clang's header of this name. There x, y and z are properties, whose names libclang does
// not give; here they are fields, as they are for nvcc.
#pragma once

struct uint3;
struct dim3;

#define __CUDALINT_BUILTIN(name)                                                                   \
  struct __cuda_builtin_##name##_t {                                                               \
    unsigned x, y, z;                                                                              \
    __attribute__((device)) operator dim3() const;                                                 \
    __attribute__((device)) operator uint3() const;                                                \
  };                                                                                               \
  extern const __attribute__((device, weak)) __cuda_builtin_##name##_t name;
__CUDALINT_BUILTIN(threadIdx)
__CUDALINT_BUILTIN(blockIdx)
__CUDALINT_BUILTIN(blockDim)
__CUDALINT_BUILTIN(gridDim)
#undef __CUDALINT_BUILTIN

__attribute__((device)) const int warpSize = 32;
