// What nvcc takes and clang does not, with a toolkit or without. Follows the runtime header.
#pragma once
#pragma clang system_header

// nvcc's runtime header brings these in, and clang's does not.
#if __has_include(<cstdlib>)
#include <assert.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <utility>
#endif

// clang leaves this empty, which `#if __CUDACC__` does not take.
#undef __CUDACC__
#define __CUDACC__ 1

// The user's code sees nvcc. These headers first learn which compiler it really is, so that NVIDIA's
// libraries use no builtin that clang lacks.
#if __has_include(<cuda/std/__cccl/compiler.h>)
#include <cuda/std/__cccl/compiler.h>
#endif
#if __has_include(<nv/target>)
#include <nv/target>
#endif
#undef __NVCC__
#define __NVCC__ 1
#undef __CUDA__

// clang always takes what these flags of nvcc allow, and its device lambdas are like any other.
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

// clang ignores the `managed` attribute in CUDA. The annotation is for the analyzer.
#undef __managed__
#define __managed__ __attribute__((device, annotate("managed")))

// libclang shows no argument of an attribute, but it prints this one with its value worked out.
#undef __launch_bounds__
#define __launch_bounds__(...) __attribute__((launch_bounds(sizeof(char[::__cudalint::__first(__VA_ARGS__)]))))

// Cooperative groups hide their clusters from any compiler but nvcc, unless told this.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

// Stands for __shared__ where clang refuses the variable's constructor.
#define __shared_v static __attribute__((annotate("shared")))

namespace __cudalint {
template <class... _Rest> __host__ __device__ constexpr long __first(long first, _Rest...) { return first; }

// Keeps a parameter out of template argument deduction, and drops its qualifiers.
template <class _T> struct __plain { typedef _T type; };
template <class _T> struct __plain<const _T> : __plain<_T> {};
template <class _T> struct __plain<volatile _T> : __plain<_T> {};
template <class _T> struct __plain<const volatile _T> : __plain<_T> {};
template <class _T> using value = typename __plain<_T>::type;

template <bool, class _A, class _B> struct __sum {};
template <class _A, class _B> struct __sum<true, _A, _B> { typedef decltype(_A() + _B()) type; };
template <class _A, class _B>
using __common =
    typename __sum<(__is_arithmetic(_A) || __is_enum(_A)) && (__is_arithmetic(_B) || __is_enum(_B)), _A,
                 _B>::type;
} // namespace __cudalint

// Templates, so that any min or max of the user's or of std is the better match.
template <class _A, class _B> __host__ __cudalint::__common<_A, _B> min(_A a, _B b) { return b < a ? b : a; }
template <class _A, class _B> __host__ __cudalint::__common<_A, _B> max(_A a, _B b) { return a < b ? b : a; }
template <class = void> __host__ unsigned umin(unsigned, unsigned);
template <class = void> __host__ unsigned umax(unsigned, unsigned);
#ifdef __CUDALINT_STANDIN__
#define __CUDALINT_HOST_MATH(name)                                                                 \
  template <class = void> __host__ double name(double);                                            \
  template <class = void> __host__ float name##f(float);
__CUDALINT_HOST_MATH(rsqrt)
__CUDALINT_HOST_MATH(rcbrt)
__CUDALINT_HOST_MATH(sinpi)
__CUDALINT_HOST_MATH(cospi)
__CUDALINT_HOST_MATH(erfinv)
__CUDALINT_HOST_MATH(erfcinv)
__CUDALINT_HOST_MATH(normcdf)
__CUDALINT_HOST_MATH(normcdfinv)
#undef __CUDALINT_HOST_MATH
#endif

// clang has some of the cache hints, for some types. Its overloads win where they exist.
#define __CUDALINT_LOAD(name) template <class _T> __device__ _T name(const _T *ptr);
#define __CUDALINT_STORE(name) template <class _T> __device__ void name(_T *ptr, __cudalint::value<_T>);
__CUDALINT_LOAD(__ldca)
__CUDALINT_LOAD(__ldcg)
__CUDALINT_LOAD(__ldcs)
__CUDALINT_LOAD(__ldcv)
__CUDALINT_LOAD(__ldlu)
__CUDALINT_STORE(__stcg)
__CUDALINT_STORE(__stcs)
__CUDALINT_STORE(__stwb)
__CUDALINT_STORE(__stwt)
#undef __CUDALINT_STORE
#undef __CUDALINT_LOAD

template <class = void> __device__ float __tanhf(float);
template <class = void> __device__ void *__nv_aligned_device_malloc(size_t size, size_t align);

#include "cudalint/nv_atomic.h"
#include "cudalint/removed.h"
