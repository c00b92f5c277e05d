// nvcc takes each of these liberties, so the file must be read in full.
#include <omp.h>
#if !defined(__CUDACC_EXTENDED_LAMBDA__)
#error "needs --extended-lambda"
#endif
struct Guard { __device__ Guard() {} __device__ ~Guard() {} };
struct Traits {
  template <class T> using pointer = T *;
  template <int N> __device__ int operator()(int x) const { return N * x; }
  template <int N> static __device__ int cell(int row, int column) { return N * row + column; }
};
template <class T> struct Waiter {
  static constexpr bool waits = sizeof(T) > 0;
  omp_lock_t *unused;
  __device__ constexpr void wait(typename T::pointer<int> flag) const {
    if constexpr (this->waits) {
      Guard guard;
      while (!*flag) {} // expect: plain-poll
      *flag =
          T().operator()<2>(1);
      T traits;
      constexpr int WIDTH = sizeof(T);
      flag[1] = traits.cell<WIDTH>(*flag, 2) + T::cell<-1>(*flag, 2);
    }
  }
};
__global__ void wait(int *flag) { Waiter<Traits>().wait(flag); }
