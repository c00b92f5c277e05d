#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

#define __CUDALINT_OPERATION(name) template <class T> struct name { __device__ T operator()(T, T) const; };
__CUDALINT_OPERATION(plus)
__CUDALINT_OPERATION(less)
__CUDALINT_OPERATION(greater)
__CUDALINT_OPERATION(bit_and)
__CUDALINT_OPERATION(bit_or)
__CUDALINT_OPERATION(bit_xor)
#undef __CUDALINT_OPERATION

template <class G, class T, class Op> __device__ T reduce(const G &group, T value, Op &&op);
template <class G, class A, class T, class Op>
__device__ void reduce_update_async(const G &group, A &&atomic, T value, Op &&op);
template <class G, class A, class T, class Op>
__device__ void reduce_store_async(const G &group, A &&destination, T value, Op &&op);

} // namespace cooperative_groups
