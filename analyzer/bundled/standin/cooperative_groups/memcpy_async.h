#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class G, class T, class Size>
__device__ void memcpy_async(const G &group, T *dst, const T *src, const Size &bytes);
template <class G, class T, class DstCount, class SrcCount>
__device__ void memcpy_async(const G &group, T *dst, const DstCount &, const T *src, const SrcCount &);
template <class G> __device__ void wait(const G &group);
template <unsigned Stages, class G> __device__ void wait_prior(const G &group);

} // namespace cooperative_groups
