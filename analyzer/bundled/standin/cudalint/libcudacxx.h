// The base of the libcu++ headers. A name that cuda::std lacks is found in the host's library,
// whose constexpr functions clang lets the device call.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace cuda {
namespace std {
using namespace ::std;

enum thread_scope {
  thread_scope_system = 0,
  thread_scope_device = 1,
  thread_scope_block = 2,
  thread_scope_thread = 10
};

#if __cplusplus >= 202002L
enum class memory_order : unsigned { relaxed, consume, acquire, release, acq_rel, seq_cst };
inline constexpr auto memory_order_relaxed = memory_order::relaxed,
                      memory_order_consume = memory_order::consume,
                      memory_order_acquire = memory_order::acquire,
                      memory_order_release = memory_order::release,
                      memory_order_acq_rel = memory_order::acq_rel,
                      memory_order_seq_cst = memory_order::seq_cst;
#else
enum memory_order {
  memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release,
  memory_order_acq_rel, memory_order_seq_cst
};
#endif

// The host's swap is not constexpr before C++20.
template <class _T> __CUDALINT_HD void swap(_T &a, _T &b) {
  _T held = static_cast<_T &&>(a);
  a = static_cast<_T &&>(b);
  b = static_cast<_T &&>(held);
}
} // namespace std

using std::thread_scope;
using std::thread_scope_block;
using std::thread_scope_device;
using std::thread_scope_system;
using std::thread_scope_thread;

using std::memory_order;
using std::memory_order_acq_rel;
using std::memory_order_acquire;
using std::memory_order_consume;
using std::memory_order_relaxed;
using std::memory_order_release;
using std::memory_order_seq_cst;

template <size_t _Alignment> struct aligned_size_t {
  static constexpr size_t align = _Alignment;
  size_t value;
  __CUDALINT_HD explicit constexpr aligned_size_t(size_t size) : value(size) {}
  __CUDALINT_HD constexpr operator size_t() const { return value; }
};
} // namespace cuda
