#pragma once

#include "reduce.h"

namespace cooperative_groups {

#define __CUDALINT_SCAN(name)                                                                      \
  template <class G, class T> __device__ T name(const G &group, T value);                          \
  template <class G, class T, class Op> __device__ T name(const G &group, T value, Op &&op);       \
  template <class G, class A, class T>                                                             \
  __device__ T name##_update(const G &group, A &&atomic, T value);                                 \
  template <class G, class A, class T, class Op>                                                   \
  __device__ T name##_update(const G &group, A &&atomic, T value, Op &&op);
__CUDALINT_SCAN(inclusive_scan)
__CUDALINT_SCAN(exclusive_scan)
#undef __CUDALINT_SCAN

} // namespace cooperative_groups
