#pragma once

#include "reduce.h"

namespace cooperative_groups {

#define __CUDALINT_SCAN(name)                                                                      \
  template <class _G, class _T> __device__ _T name(const _G &group, _T value);                     \
  template <class _G, class _T, class _Op> __device__ _T name(const _G &group, _T value, _Op &&op); \
  template <class _G, class _A, class _T>                                                          \
  __device__ _T name##_update(const _G &group, _A &&atomic, _T value);                             \
  template <class _G, class _A, class _T, class _Op>                                               \
  __device__ _T name##_update(const _G &group, _A &&atomic, _T value, _Op &&op);
__CUDALINT_SCAN(inclusive_scan)
__CUDALINT_SCAN(exclusive_scan)
#undef __CUDALINT_SCAN

} // namespace cooperative_groups
