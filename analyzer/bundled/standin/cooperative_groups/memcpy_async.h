#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class _G, class _T, class _Size>
__device__ void memcpy_async(const _G &group, _T *dst, const _T *src, const _Size &bytes);
template <class _G, class _T, class _DstCount, class _SrcCount>
__device__ void memcpy_async(const _G &group, _T *dst, const _DstCount &, const _T *src, const _SrcCount &);
template <class _G> __device__ void wait(const _G &group);
template <unsigned _Stages, class _G> __device__ void wait_prior(const _G &group);

} // namespace cooperative_groups
