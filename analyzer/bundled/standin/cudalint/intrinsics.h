// Atomics, fences, barriers, warp collectives and cache hints. The models under rules/ give them
// their meaning.
#pragma once

#define __CUDALINT_SCOPED(_T, name, ...)                                                           \
  __device__ _T name(_T *address, __VA_ARGS__), name##_block(_T *address, __VA_ARGS__),            \
      name##_system(_T *address, __VA_ARGS__);
#define __CUDALINT_RMW(_T, name) __CUDALINT_SCOPED(_T, atomic##name, _T val)
#define __CUDALINT_BITWISE(_T)                                                                     \
  __CUDALINT_RMW(_T, Min) __CUDALINT_RMW(_T, Max)                                                  \
  __CUDALINT_RMW(_T, And) __CUDALINT_RMW(_T, Or) __CUDALINT_RMW(_T, Xor)
#define __CUDALINT_INTEGER(_T)                                                                     \
  __CUDALINT_BITWISE(_T) __CUDALINT_RMW(_T, Add) __CUDALINT_RMW(_T, Exch)                          \
  __CUDALINT_SCOPED(_T, atomicCAS, _T compare, _T val)
__CUDALINT_INTEGER(int)
__CUDALINT_INTEGER(unsigned)
__CUDALINT_INTEGER(unsigned long long)
__CUDALINT_BITWISE(long long)
__CUDALINT_RMW(int, Sub)
__CUDALINT_RMW(unsigned, Sub)
__CUDALINT_RMW(unsigned, Inc)
__CUDALINT_RMW(unsigned, Dec)
__CUDALINT_RMW(float, Exch)
__CUDALINT_RMW(float, Add)
__CUDALINT_RMW(float2, Add)
__CUDALINT_RMW(float4, Add)
__CUDALINT_RMW(double, Add)
__device__ unsigned short atomicCAS(unsigned short *address, unsigned short compare,
                                    unsigned short val);
#undef __CUDALINT_INTEGER
#undef __CUDALINT_BITWISE
#undef __CUDALINT_RMW
#undef __CUDALINT_SCOPED

// Any type of 16 bytes can be exchanged.
#define __CUDALINT_WIDE(scope)                                                                     \
  template <class _T, class = char[sizeof(_T) == 16 ? 1 : -1]>                                     \
  __device__ _T atomicCAS##scope(_T *address, _T compare, _T val);                                 \
  template <class _T, class = char[sizeof(_T) == 16 ? 1 : -1]>                                     \
  __device__ _T atomicExch##scope(_T *address, _T val);
__CUDALINT_WIDE()
__CUDALINT_WIDE(_block)
__CUDALINT_WIDE(_system)
#undef __CUDALINT_WIDE

__device__ void __threadfence(), __threadfence_block(), __threadfence_cluster(),
    __threadfence_system();

// __syncthreads is built into clang.
__device__ int __syncthreads_and(int), __syncthreads_or(int), __syncthreads_count(int);
__device__ void __syncwarp(unsigned mask = 0xffffffff), __barrier_sync(unsigned id),
    __barrier_sync_count(unsigned id, unsigned count);

__device__ void __nanosleep(unsigned), __brkpt(), __prof_trigger(int);
__device__ void __trap() __attribute__((noreturn));

__device__ unsigned __activemask(), __ballot_sync(unsigned mask, int), __ballot(int);
__device__ int __all_sync(unsigned mask, int), __any_sync(unsigned mask, int),
    __uni_sync(unsigned mask, int), __all(int), __any(int);
__device__ int __reduce_add_sync(unsigned mask, int), __reduce_min_sync(unsigned mask, int),
    __reduce_max_sync(unsigned mask, int);
__device__ unsigned __reduce_add_sync(unsigned mask, unsigned),
    __reduce_min_sync(unsigned mask, unsigned), __reduce_max_sync(unsigned mask, unsigned),
    __reduce_and_sync(unsigned mask, unsigned), __reduce_or_sync(unsigned mask, unsigned),
    __reduce_xor_sync(unsigned mask, unsigned);

// Left defined for the 16-bit types.
#define __CUDALINT_SHUFFLES(_T)                                                                    \
  __device__ _T __shfl_sync(unsigned mask, _T var, int srcLane, int width = 32),                   \
      __shfl_up_sync(unsigned mask, _T var, unsigned delta, int width = 32),                       \
      __shfl_down_sync(unsigned mask, _T var, unsigned delta, int width = 32),                     \
      __shfl_xor_sync(unsigned mask, _T var, int laneMask, int width = 32),                        \
      __shfl(_T var, int srcLane, int width = 32), __shfl_up(_T var, unsigned delta, int width = 32), \
      __shfl_down(_T var, unsigned delta, int width = 32),                                         \
      __shfl_xor(_T var, int laneMask, int width = 32);
#define __CUDALINT_WARP(_T)                                                                        \
  __CUDALINT_SHUFFLES(_T)                                                                          \
  __device__ unsigned __match_any_sync(unsigned mask, _T value),                                   \
      __match_all_sync(unsigned mask, _T value, int *pred);
__CUDALINT_WARP(int)
__CUDALINT_WARP(unsigned)
__CUDALINT_WARP(long)
__CUDALINT_WARP(unsigned long)
__CUDALINT_WARP(long long)
__CUDALINT_WARP(unsigned long long)
__CUDALINT_WARP(float)
__CUDALINT_WARP(double)
#undef __CUDALINT_WARP

// The other cache hints are in nvcc_compat.h.
template <class _T> __device__ _T __ldg(const _T *ptr);

__device__ unsigned __isGlobal(const void *), __isShared(const void *), __isConstant(const void *),
    __isLocal(const void *), __isGridConstant(const void *), __isCtaShared(const void *),
    __isClusterShared(const void *);
__device__ size_t __cvta_generic_to_global(const void *), __cvta_generic_to_shared(const void *),
    __cvta_generic_to_constant(const void *), __cvta_generic_to_local(const void *);
__device__ void *__cvta_global_to_generic(size_t), *__cvta_shared_to_generic(size_t),
    *__cvta_constant_to_generic(size_t), *__cvta_local_to_generic(size_t);
extern "C" __device__ unsigned __nvvm_get_smem_pointer(void *);

__device__ dim3 __clusterDim(), __clusterIdx(), __clusterRelativeBlockIdx(),
    __clusterGridDimInClusters();
__device__ unsigned __clusterRelativeBlockRank(), __clusterSizeInBlocks(),
    __clusterDimIsSpecified(), __cluster_query_shared_rank(const void *);
__device__ void *__cluster_map_shared_rank(const void *, unsigned rank);
__device__ void __cluster_barrier_arrive(), __cluster_barrier_arrive_relaxed(),
    __cluster_barrier_wait();
