#pragma once

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

#define __CUDALINT_FP8(width, format)                                                              \
  struct __nv_##width##_##format {                                                                 \
    __nv_##width##_storage_t __x;                                                                  \
    __nv_##width##_##format() = default;                                                           \
    template <class... _T> explicit __CUDALINT_HD __nv_##width##_##format(_T...);                  \
    template <class _T> explicit __CUDALINT_HD operator _T() const;                                \
  };
__CUDALINT_FP8(fp8, e4m3)
__CUDALINT_FP8(fp8, e5m2)
__CUDALINT_FP8(fp8x2, e4m3)
__CUDALINT_FP8(fp8x2, e5m2)
__CUDALINT_FP8(fp8x4, e4m3)
__CUDALINT_FP8(fp8x4, e5m2)
#undef __CUDALINT_FP8

#define __CUDALINT_TO __nv_saturation_t, __nv_fp8_interpretation_t
__CUDALINT_HD __nv_fp8_storage_t __nv_cvt_float_to_fp8(float, __CUDALINT_TO),
    __nv_cvt_halfraw_to_fp8(__half_raw, __CUDALINT_TO),
    __nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16_raw, __CUDALINT_TO);
__CUDALINT_HD __nv_fp8x2_storage_t __nv_cvt_float2_to_fp8x2(float2, __CUDALINT_TO);
#undef __CUDALINT_TO
__CUDALINT_HD __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t, __nv_fp8_interpretation_t);
__CUDALINT_HD __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t, __nv_fp8_interpretation_t);
