// Each group declares its methods itself, so that a call names the kind of group.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#include <stdint.h>

#include "cudalint/libcudacxx.h"

namespace cooperative_groups {

class thread_group {
public:
  __device__ void sync() const;
  __device__ unsigned long long size() const, num_threads() const, thread_rank() const;
  __device__ unsigned get_type() const;
};

class grid_group : public thread_group {
public:
  struct arrival_token {};
  __device__ bool is_valid() const;
  __device__ void sync() const, barrier_wait(arrival_token &&) const;
  __device__ arrival_token barrier_arrive() const;
  static __device__ unsigned long long size(), num_threads(), thread_rank(), num_blocks(),
      block_rank(), num_clusters(), cluster_rank();
  static __device__ dim3 group_dim(), dim_threads(), dim_blocks(), dim_clusters(), thread_index(),
      block_index(), cluster_index();
};

class cluster_group : public thread_group {
public:
  struct arrival_token {};
  static __device__ void sync(), barrier_wait(), barrier_wait(arrival_token &&);
  static __device__ arrival_token barrier_arrive();
  static __device__ unsigned size(), num_threads(), thread_rank(), num_blocks(), block_rank(),
      query_shared_rank(const void *);
  static __device__ dim3 dim_threads(), dim_blocks(), thread_index(), block_index();
  template <class _T> static __device__ _T *map_shared_rank(_T *addr, int rank);
};

class thread_block : public thread_group {
public:
  struct arrival_token {};
  static __device__ void sync();
  __device__ arrival_token barrier_arrive() const;
  __device__ void barrier_wait(arrival_token &&) const;
  static __device__ unsigned size(), num_threads(), thread_rank();
  static __device__ dim3 group_index(), thread_index(), group_dim(), dim_threads();
};

#define __CUDALINT_WARP_COLLECTIVES                                                                \
  __device__ void sync() const;                                                                    \
  __device__ int any(int predicate) const, all(int predicate) const;                               \
  __device__ unsigned ballot(int predicate) const, meta_group_rank() const,                        \
      meta_group_size() const;                                                                     \
  template <class _T> __device__ _T shfl(_T var, int srcRank) const;                               \
  template <class _T> __device__ _T shfl_up(_T var, unsigned delta) const;                         \
  template <class _T> __device__ _T shfl_down(_T var, unsigned delta) const;                       \
  template <class _T> __device__ unsigned match_any(_T value) const;                               \
  template <class _T> __device__ unsigned match_all(_T value, int &pred) const;

class coalesced_group : public thread_group {
public:
  __CUDALINT_WARP_COLLECTIVES
  __device__ unsigned size() const, num_threads() const, thread_rank() const;
};

template <unsigned _Size, class _Parent = void> class thread_block_tile : public thread_group {
public:
  template <class _Other> __device__ thread_block_tile(const thread_block_tile<_Size, _Other> &);
  __CUDALINT_WARP_COLLECTIVES
  template <class _T> __device__ _T shfl_xor(_T var, unsigned laneMask) const;
  static __device__ unsigned thread_rank();
  static __device__ constexpr unsigned size() { return _Size; }
  static __device__ constexpr unsigned num_threads() { return _Size; }
};
#undef __CUDALINT_WARP_COLLECTIVES

template <unsigned _MaxBlockSize = 1024> struct block_tile_memory { unsigned __words[32]; };

__device__ grid_group this_grid();
__device__ cluster_group this_cluster();
__device__ thread_block this_thread_block();
template <unsigned _N> __device__ thread_block this_thread_block(block_tile_memory<_N> &);
__device__ thread_block_tile<1> this_thread();
__device__ coalesced_group coalesced_threads();

template <unsigned _Size, class _Parent>
__device__ thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &parent);
__device__ thread_group tiled_partition(const thread_group &parent, unsigned size),
    tiled_partition(const thread_block &parent, unsigned size);
__device__ coalesced_group tiled_partition(const coalesced_group &parent, unsigned size);
template <class _G> __device__ coalesced_group binary_partition(const _G &parent, bool pred);
template <class _G, class _L> __device__ coalesced_group labeled_partition(const _G &parent, _L label);

template <class _G> __device__ void sync(const _G &group) { group.sync(); }
template <class _G> __device__ auto thread_rank(const _G &group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class _G> __device__ auto group_size(const _G &group) -> decltype(group.num_threads()) {
  return group.num_threads();
}

// Bodies, because the callable is the user's code and has to be analysed.
template <class _G, class _F, class... _Args>
__device__ void invoke_one(const _G &group, _F &&fn, _Args &&...args) {
  if (group.thread_rank() == 0)
    fn(static_cast<_Args &&>(args)...);
}
template <class _G, class _F, class... _Args>
__device__ auto invoke_one_broadcast(const _G &group, _F &&fn, _Args &&...args) ->
    typename ::std::decay<decltype(fn(static_cast<_Args &&>(args)...))>::type {
  typename ::std::decay<decltype(fn(static_cast<_Args &&>(args)...))>::type result{};
  if (group.thread_rank() == 0)
    result = fn(static_cast<_Args &&>(args)...);
  return group.shfl(result, 0);
}

} // namespace cooperative_groups

#endif
