#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

#define __CUDALINT_OPERATION(name) template <class _T> struct name { __device__ _T operator()(_T, _T) const; };
__CUDALINT_OPERATION(plus)
__CUDALINT_OPERATION(less)
__CUDALINT_OPERATION(greater)
__CUDALINT_OPERATION(bit_and)
__CUDALINT_OPERATION(bit_or)
__CUDALINT_OPERATION(bit_xor)
#undef __CUDALINT_OPERATION

template <class _G, class _T, class _Op> __device__ _T reduce(const _G &group, _T value, _Op &&op);
template <class _G, class _A, class _T, class _Op>
__device__ void reduce_update_async(const _G &group, _A &&atomic, _T value, _Op &&op);
template <class _G, class _A, class _T, class _Op>
__device__ void reduce_store_async(const _G &group, _A &&destination, _T value, _Op &&op);

} // namespace cooperative_groups
