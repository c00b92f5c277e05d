// Vector types, dim3 and the built-in variables.
#pragma once

#define __CUDALINT_VECTORS(name, T)                                                                \
  struct name##1 { T x; };                                                                         \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                             \
  struct name##3 { T x, y, z; };                                                                   \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                  \
  inline __CUDALINT_HD name##1 make_##name##1(T x) { return {x}; }                                 \
  inline __CUDALINT_HD name##2 make_##name##2(T x, T y) { return {x, y}; }                         \
  inline __CUDALINT_HD name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                 \
  inline __CUDALINT_HD name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__CUDALINT_VECTORS(char, signed char)
__CUDALINT_VECTORS(uchar, unsigned char)
__CUDALINT_VECTORS(short, short)
__CUDALINT_VECTORS(ushort, unsigned short)
__CUDALINT_VECTORS(int, int)
__CUDALINT_VECTORS(uint, unsigned)
__CUDALINT_VECTORS(long, long)
__CUDALINT_VECTORS(ulong, unsigned long)
__CUDALINT_VECTORS(longlong, long long)
__CUDALINT_VECTORS(ulonglong, unsigned long long)
__CUDALINT_VECTORS(float, float)
__CUDALINT_VECTORS(double, double)
#undef __CUDALINT_VECTORS

struct dim3 {
  unsigned x, y, z;
  __CUDALINT_HD constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1)
      : x(vx), y(vy), z(vz) {}
  __CUDALINT_HD constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __CUDALINT_HD constexpr operator uint3() const { return {x, y, z}; }
};

#include <__clang_cuda_builtin_vars.h>

#define __CUDALINT_CONVERSIONS(var)                                                                \
  inline __device__ __cuda_builtin_##var##_t::operator dim3() const { return {x, y, z}; }          \
  inline __device__ __cuda_builtin_##var##_t::operator uint3() const { return {x, y, z}; }
__CUDALINT_CONVERSIONS(threadIdx)
__CUDALINT_CONVERSIONS(blockIdx)
__CUDALINT_CONVERSIONS(blockDim)
__CUDALINT_CONVERSIONS(gridDim)
#undef __CUDALINT_CONVERSIONS
