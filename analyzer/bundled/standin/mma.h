#pragma once

#include "cuda_bf16.h"

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };

template <class T> struct __storage { typedef T type; };
template <> struct __storage<precision::tf32> { typedef float type; };

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  typedef typename __storage<T>::type element_type, storage_element_type;
  enum { num_elements = M * N / 32, num_storage_elements = num_elements };
  element_type x[num_elements];
};

template <class F> __device__ void fill_fragment(F &, const typename F::element_type &);
template <class F, class T> __device__ void load_matrix_sync(F &, const T *, unsigned ldm);
template <class F, class T> __device__ void load_matrix_sync(F &, const T *, unsigned ldm, layout_t);
template <class F, class T> __device__ void store_matrix_sync(T *, const F &, unsigned ldm, layout_t);
template <class D, class A, class B, class C>
__device__ void mma_sync(D &, const A &, const B &, const C &, bool satf = false);
__device__ float __float_to_tf32(float);

} // namespace wmma
} // namespace nvcuda
