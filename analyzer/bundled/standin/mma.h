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

template <class _T> struct __storage { typedef _T type; };
template <> struct __storage<precision::tf32> { typedef float type; };

template <class _Use, int _M, int _N, int _K, class _T, class _Layout = void> struct fragment {
  typedef typename __storage<_T>::type element_type, storage_element_type;
  enum { num_elements = _M * _N / 32, num_storage_elements = num_elements };
  element_type x[num_elements];
};

template <class _F> __device__ void fill_fragment(_F &, const typename _F::element_type &);
template <class _F, class _T> __device__ void load_matrix_sync(_F &, const _T *, unsigned ldm);
template <class _F, class _T> __device__ void load_matrix_sync(_F &, const _T *, unsigned ldm, layout_t);
template <class _F, class _T> __device__ void store_matrix_sync(_T *, const _F &, unsigned ldm, layout_t);
template <class _D, class _A, class _B, class _C>
__device__ void mma_sync(_D &, const _A &, const _B &, const _C &, bool satf = false);
__device__ float __float_to_tf32(float);

} // namespace wmma
} // namespace nvcuda
