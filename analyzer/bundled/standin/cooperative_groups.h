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
  template <class T> static __device__ T *map_shared_rank(T *addr, int rank);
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
  template <class T> __device__ T shfl(T var, int srcRank) const;                                  \
  template <class T> __device__ T shfl_up(T var, unsigned delta) const;                            \
  template <class T> __device__ T shfl_down(T var, unsigned delta) const;                          \
  template <class T> __device__ unsigned match_any(T value) const;                                 \
  template <class T> __device__ unsigned match_all(T value, int &pred) const;

class coalesced_group : public thread_group {
public:
  __CUDALINT_WARP_COLLECTIVES
  __device__ unsigned size() const, num_threads() const, thread_rank() const;
};

template <unsigned Size, class Parent = void> class thread_block_tile : public thread_group {
public:
  template <class Other> __device__ thread_block_tile(const thread_block_tile<Size, Other> &);
  __CUDALINT_WARP_COLLECTIVES
  template <class T> __device__ T shfl_xor(T var, unsigned laneMask) const;
  static __device__ unsigned thread_rank();
  static __device__ constexpr unsigned size() { return Size; }
  static __device__ constexpr unsigned num_threads() { return Size; }
};
#undef __CUDALINT_WARP_COLLECTIVES

template <unsigned MaxBlockSize = 1024> struct block_tile_memory { unsigned __words[32]; };

__device__ grid_group this_grid();
__device__ cluster_group this_cluster();
__device__ thread_block this_thread_block();
template <unsigned N> __device__ thread_block this_thread_block(block_tile_memory<N> &);
__device__ thread_block_tile<1> this_thread();
__device__ coalesced_group coalesced_threads();

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent &parent);
__device__ thread_group tiled_partition(const thread_group &parent, unsigned size),
    tiled_partition(const thread_block &parent, unsigned size);
__device__ coalesced_group tiled_partition(const coalesced_group &parent, unsigned size);
template <class G> __device__ coalesced_group binary_partition(const G &parent, bool pred);
template <class G, class L> __device__ coalesced_group labeled_partition(const G &parent, L label);

template <class G> __device__ void sync(const G &group) { group.sync(); }
template <class G> __device__ auto thread_rank(const G &group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class G> __device__ auto group_size(const G &group) -> decltype(group.num_threads()) {
  return group.num_threads();
}

// Bodies, because the callable is the user's code and has to be analysed.
template <class G, class F, class... Args>
__device__ void invoke_one(const G &group, F &&fn, Args &&...args) {
  if (group.thread_rank() == 0)
    fn(static_cast<Args &&>(args)...);
}
template <class G, class F, class... Args>
__device__ auto invoke_one_broadcast(const G &group, F &&fn, Args &&...args) ->
    typename ::std::decay<decltype(fn(static_cast<Args &&>(args)...))>::type {
  typename ::std::decay<decltype(fn(static_cast<Args &&>(args)...))>::type result{};
  if (group.thread_rank() == 0)
    result = fn(static_cast<Args &&>(args)...);
  return group.shfl(result, 0);
}

} // namespace cooperative_groups

#endif
