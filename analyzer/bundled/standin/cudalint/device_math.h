// Device mathematics. This comes before <cmath>: clang makes a constexpr function callable from
// the device unless a device overload already exists, and one declared later would clash with it.
#pragma once

#define __CUDALINT_REAL(T, f)                                                                      \
  __device__ T acos##f(T), acosh##f(T), asin##f(T), asinh##f(T), atan##f(T), atanh##f(T),          \
      cbrt##f(T), ceil##f(T), cos##f(T), cosh##f(T), cospi##f(T), erf##f(T), erfc##f(T),           \
      erfcinv##f(T), erfcx##f(T), erfinv##f(T), exp##f(T), exp10##f(T), exp2##f(T), expm1##f(T),   \
      fabs##f(T), floor##f(T), j0##f(T), j1##f(T), lgamma##f(T), log##f(T), log10##f(T),           \
      log1p##f(T), log2##f(T), logb##f(T), nearbyint##f(T), normcdf##f(T), normcdfinv##f(T),       \
      rcbrt##f(T), rint##f(T), round##f(T), rsqrt##f(T), sin##f(T), sinh##f(T), sinpi##f(T),       \
      sqrt##f(T), tan##f(T), tanh##f(T), tgamma##f(T), trunc##f(T), y0##f(T), y1##f(T),            \
      cyl_bessel_i0##f(T), cyl_bessel_i1##f(T), atan2##f(T, T), copysign##f(T, T), fdim##f(T, T),  \
      fmax##f(T, T), fmin##f(T, T), fmod##f(T, T), hypot##f(T, T), nextafter##f(T, T),             \
      pow##f(T, T), remainder##f(T, T), rhypot##f(T, T), fma##f(T, T, T), norm3d##f(T, T, T),      \
      rnorm3d##f(T, T, T), norm4d##f(T, T, T, T), rnorm4d##f(T, T, T, T), frexp##f(T, int *),      \
      ldexp##f(T, int), scalbn##f(T, int), scalbln##f(T, long), modf##f(T, T *),                   \
      remquo##f(T, T, int *), jn##f(int, T), yn##f(int, T);                                        \
  __device__ int ilogb##f(T);                                                                      \
  __device__ long lrint##f(T), lround##f(T);                                                       \
  __device__ long long llrint##f(T), llround##f(T);                                                \
  __device__ void sincos##f(T, T *, T *), sincospi##f(T, T *, T *);
__CUDALINT_REAL(double, )
__CUDALINT_REAL(float, )
__CUDALINT_REAL(float, f)
#undef __CUDALINT_REAL

#define __CUDALINT_CLASSIFY(T) __device__ bool isfinite(T), isinf(T), isnan(T), signbit(T);
__CUDALINT_CLASSIFY(float)
__CUDALINT_CLASSIFY(double)
#undef __CUDALINT_CLASSIFY

__device__ int abs(int);
__device__ long abs(long), labs(long);
__device__ long long abs(long long), llabs(long long);
__device__ float abs(float), pow(float, int), nanf(const char *), fdividef(float, float);
__device__ double abs(double), pow(double, int), nan(const char *);
__device__ float normf(int, const float *), rnormf(int, const float *);
__device__ double norm(int, const double *), rnorm(int, const double *);

namespace std {
#define __CUDALINT_USE(a, b, c, d, e)                                                              \
  using ::a;                                                                                       \
  using ::b;                                                                                       \
  using ::c;                                                                                       \
  using ::d;                                                                                       \
  using ::e;
#define __CUDALINT_USE_REAL(a, b, c, d, e)                                                         \
  __CUDALINT_USE(a, b, c, d, e) __CUDALINT_USE(a##f, b##f, c##f, d##f, e##f)
__CUDALINT_USE_REAL(acos, acosh, asin, asinh, atan)
__CUDALINT_USE_REAL(atan2, atanh, cbrt, ceil, copysign)
__CUDALINT_USE_REAL(cos, cosh, erf, erfc, exp)
__CUDALINT_USE_REAL(exp2, expm1, fabs, fdim, floor)
__CUDALINT_USE_REAL(fma, fmax, fmin, fmod, frexp)
__CUDALINT_USE_REAL(hypot, ilogb, ldexp, lgamma, llrint)
__CUDALINT_USE_REAL(llround, log, log10, log1p, log2)
__CUDALINT_USE_REAL(logb, lrint, lround, modf, nan)
__CUDALINT_USE_REAL(nearbyint, nextafter, pow, remainder, remquo)
__CUDALINT_USE_REAL(rint, round, scalbln, scalbn, sin)
__CUDALINT_USE_REAL(sinh, sqrt, tan, tanh, tgamma)
__CUDALINT_USE(trunc, truncf, abs, labs, llabs)
using ::isfinite;
using ::isinf;
using ::isnan;
using ::signbit;
#undef __CUDALINT_USE_REAL
#undef __CUDALINT_USE
} // namespace std

// The host's min and max are in nvcc_compat.h.
#define __CUDALINT_MIN_MAX(Narrow, Wide)                                                           \
  __device__ Narrow min(Narrow, Narrow), max(Narrow, Narrow);                                      \
  __device__ Wide min(Wide, Wide), min(Narrow, Wide), min(Wide, Narrow), max(Wide, Wide),          \
      max(Narrow, Wide), max(Wide, Narrow);
__CUDALINT_MIN_MAX(int, unsigned)
__CUDALINT_MIN_MAX(long, unsigned long)
__CUDALINT_MIN_MAX(long long, unsigned long long)
__CUDALINT_MIN_MAX(float, double)
#undef __CUDALINT_MIN_MAX
__device__ unsigned umin(unsigned, unsigned), umax(unsigned, unsigned);
__device__ long long llmin(long long, long long), llmax(long long, long long);
__device__ unsigned long long ullmin(unsigned long long, unsigned long long),
    ullmax(unsigned long long, unsigned long long);

__device__ float __cosf(float), __sinf(float), __tanf(float), __expf(float), __exp10f(float),
    __logf(float), __log2f(float), __log10f(float), __saturatef(float), __frsqrt_rn(float),
    __powf(float, float), __fdividef(float, float);
__device__ void __sincosf(float, float *, float *);

#define __CUDALINT_ROUNDED(r)                                                                      \
  __device__ float __fadd_##r(float, float), __fsub_##r(float, float), __fmul_##r(float, float),   \
      __fdiv_##r(float, float), __frcp_##r(float), __fsqrt_##r(float),                             \
      __fmaf_##r(float, float, float), __fmaf_ieee_##r(float, float, float),                       \
      __double2float_##r(double), __int2float_##r(int), __uint2float_##r(unsigned),                \
      __ll2float_##r(long long), __ull2float_##r(unsigned long long);                              \
  __device__ double __dadd_##r(double, double), __dsub_##r(double, double),                        \
      __dmul_##r(double, double), __ddiv_##r(double, double), __drcp_##r(double),                  \
      __dsqrt_##r(double), __fma_##r(double, double, double), __ll2double_##r(long long),          \
      __ull2double_##r(unsigned long long);                                                        \
  __device__ int __float2int_##r(float), __double2int_##r(double);                                 \
  __device__ unsigned __float2uint_##r(float), __double2uint_##r(double);                          \
  __device__ long long __float2ll_##r(float), __double2ll_##r(double);                             \
  __device__ unsigned long long __float2ull_##r(float), __double2ull_##r(double);
__CUDALINT_ROUNDED(rn)
__CUDALINT_ROUNDED(rz)
__CUDALINT_ROUNDED(ru)
__CUDALINT_ROUNDED(rd)
#undef __CUDALINT_ROUNDED

__device__ float __int_as_float(int), __uint_as_float(unsigned);
__device__ double __longlong_as_double(long long), __hiloint2double(int, int), __int2double_rn(int),
    __uint2double_rn(unsigned);
__device__ int __float_as_int(float), __double2hiint(double), __double2loint(double);
__device__ unsigned __float_as_uint(float);
__device__ long long __double_as_longlong(double);

__device__ int __clz(int), __clzll(long long), __ffs(int), __ffsll(long long), __popc(unsigned),
    __popcll(unsigned long long), __mul24(int, int), __mulhi(int, int), __hadd(int, int),
    __rhadd(int, int);
__device__ unsigned __brev(unsigned), __umul24(unsigned, unsigned), __umulhi(unsigned, unsigned),
    __uhadd(unsigned, unsigned), __urhadd(unsigned, unsigned), __sad(int, int, unsigned),
    __usad(unsigned, unsigned, unsigned), __byte_perm(unsigned, unsigned, unsigned),
    __fns(unsigned, unsigned, int), __funnelshift_l(unsigned, unsigned, unsigned),
    __funnelshift_lc(unsigned, unsigned, unsigned), __funnelshift_r(unsigned, unsigned, unsigned),
    __funnelshift_rc(unsigned, unsigned, unsigned);
__device__ long long __mul64hi(long long, long long);
__device__ unsigned long long __brevll(unsigned long long),
    __umul64hi(unsigned long long, unsigned long long);

#define __CUDALINT_DOT(T) __device__ T __dp4a(T, T, T), __dp2a_lo(T, T, T), __dp2a_hi(T, T, T);
__CUDALINT_DOT(int)
__CUDALINT_DOT(unsigned)
#undef __CUDALINT_DOT

#define __CUDALINT_PACKED(U, n)                                                                    \
  __device__ U __vabs##n(U), __vabsss##n(U), __vneg##n(U), __vnegss##n(U), __vadd##n(U, U),        \
      __vaddss##n(U, U), __vaddus##n(U, U), __vsub##n(U, U), __vsubss##n(U, U), __vsubus##n(U, U), \
      __vavgs##n(U, U), __vavgu##n(U, U), __vhaddu##n(U, U), __vabsdiffs##n(U, U),                 \
      __vabsdiffu##n(U, U), __vsads##n(U, U), __vsadu##n(U, U), __vmaxs##n(U, U),                  \
      __vmaxu##n(U, U), __vmins##n(U, U), __vminu##n(U, U), __vcmpeq##n(U, U), __vcmpne##n(U, U),  \
      __vcmpges##n(U, U), __vcmpgeu##n(U, U), __vcmpgts##n(U, U), __vcmpgtu##n(U, U),              \
      __vcmples##n(U, U), __vcmpleu##n(U, U), __vcmplts##n(U, U), __vcmpltu##n(U, U),              \
      __vseteq##n(U, U), __vsetne##n(U, U);
__CUDALINT_PACKED(unsigned, 2)
__CUDALINT_PACKED(unsigned, 4)
#undef __CUDALINT_PACKED
