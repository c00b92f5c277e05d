// What half and bfloat16 have in common. H is the scalar and H2 the pair; `h` is the type's name
// within function names.
#pragma once

#define __CUDALINT_F16_ARITHMETIC(T, op)                                                           \
  __CUDALINT_HD T operator op(const T &, const T &), &operator op##=(T &, const T &);
#define __CUDALINT_F16_COMPARE(H, H2, name, op)                                                    \
  __CUDALINT_HD bool operator op(const H &, const H &), operator op(const H2 &, const H2 &),       \
      __h##name(H, H), __h##name##u(H, H), __hb##name##2(H2, H2);                                  \
  __CUDALINT_HD H2 __h##name##2(H2, H2);                                                           \
  __CUDALINT_HD unsigned __h##name##2_mask(H2, H2);

#define __CUDALINT_F16_MATH(T, n)                                                                  \
  __CUDALINT_F16_ARITHMETIC(T, +) __CUDALINT_F16_ARITHMETIC(T, -)                                  \
  __CUDALINT_F16_ARITHMETIC(T, *) __CUDALINT_F16_ARITHMETIC(T, /)                                  \
  __CUDALINT_HD T operator+(const T &), operator-(const T &), &operator++(T &), &operator--(T &),  \
      operator++(T &, int), operator--(T &, int), __habs##n(T), __hneg##n(T), __hadd##n(T, T),     \
      __hsub##n(T, T), __hmul##n(T, T), __hadd##n##_rn(T, T), __hsub##n##_rn(T, T),                \
      __hmul##n##_rn(T, T), __hadd##n##_sat(T, T), __hsub##n##_sat(T, T), __hmul##n##_sat(T, T),   \
      __h##n##div(T, T), __hmax##n(T, T), __hmin##n(T, T), __hmax##n##_nan(T, T),                  \
      __hmin##n##_nan(T, T);                                                                       \
  __device__ T __hfma##n(T, T, T), __hfma##n##_sat(T, T, T), __hfma##n##_relu(T, T, T),            \
      h##n##ceil(T), h##n##cos(T), h##n##exp(T), h##n##exp10(T), h##n##exp2(T), h##n##floor(T),    \
      h##n##log(T), h##n##log10(T), h##n##log2(T), h##n##rcp(T), h##n##rint(T), h##n##rsqrt(T),    \
      h##n##sin(T), h##n##sqrt(T), h##n##tanh(T), h##n##trunc(T), atomicAdd(T *address, T val);    \
  __CUDALINT_SHUFFLES(T)

#define __CUDALINT_F16_ROUNDED(H, h, r)                                                            \
  __CUDALINT_HD H __float2##h##r(float), __int2##h##r(int), __uint2##h##r(unsigned),               \
      __short2##h##r(short), __ushort2##h##r(unsigned short), __ll2##h##r(long long);              \
  __CUDALINT_HD int __##h##2int##r(H);                                                             \
  __CUDALINT_HD unsigned __##h##2uint##r(H);                                                       \
  __CUDALINT_HD short __##h##2short##r(H);                                                         \
  __CUDALINT_HD long long __##h##2ll##r(H);

#define __CUDALINT_F16_FROM_TO(H, T)                                                               \
  __CUDALINT_HD H(T);                                                                              \
  __CUDALINT_HD operator T() const;

#define __CUDALINT_F16(H, H2, h)                                                                   \
  struct __align__(2) H##_raw { unsigned short x; };                                               \
  struct __align__(4) H2##_raw { unsigned short x, y; };                                           \
  struct __align__(2) H {                                                                          \
    H() = default;                                                                                 \
    __CUDALINT_HD constexpr H(const H##_raw &raw) : __bits(raw.x) {}                               \
    __CUDALINT_HD H(double);                                                                       \
    __CUDALINT_HD operator H##_raw() const;                                                        \
    __CUDALINT_HD operator bool() const;                                                           \
    __CUDALINT_F16_FROM_TO(H, float) __CUDALINT_F16_FROM_TO(H, int)                                \
    __CUDALINT_F16_FROM_TO(H, unsigned) __CUDALINT_F16_FROM_TO(H, short)                           \
    __CUDALINT_F16_FROM_TO(H, unsigned short) __CUDALINT_F16_FROM_TO(H, long long)                 \
    __CUDALINT_F16_FROM_TO(H, unsigned long long) __CUDALINT_F16_FROM_TO(H, long)                  \
    __CUDALINT_F16_FROM_TO(H, unsigned long)                                                       \
  private:                                                                                         \
    unsigned short __bits;                                                                         \
  };                                                                                               \
  struct __align__(4) H2 {                                                                         \
    H x, y;                                                                                        \
    H2() = default;                                                                                \
    __CUDALINT_HD constexpr H2(const H &low, const H &high) : x(low), y(high) {}                   \
    __CUDALINT_F16_FROM_TO(H2, H2##_raw)                                                           \
  };                                                                                               \
  __CUDALINT_F16_MATH(H, ) __CUDALINT_F16_MATH(H2, 2)                                              \
  __CUDALINT_F16_COMPARE(H, H2, eq, ==) __CUDALINT_F16_COMPARE(H, H2, ne, !=)                      \
  __CUDALINT_F16_COMPARE(H, H2, lt, <) __CUDALINT_F16_COMPARE(H, H2, le, <=)                       \
  __CUDALINT_F16_COMPARE(H, H2, gt, >) __CUDALINT_F16_COMPARE(H, H2, ge, >=)                       \
  __CUDALINT_F16_ROUNDED(H, h, _rn) __CUDALINT_F16_ROUNDED(H, h, _rz)                              \
  __CUDALINT_F16_ROUNDED(H, h, _ru) __CUDALINT_F16_ROUNDED(H, h, _rd)                              \
  __CUDALINT_HD H __float2##h(float), __double2##h(double), __low2##h(H2), __high2##h(H2),         \
      __short_as_##h(short), __ushort_as_##h(unsigned short);                                      \
  __CUDALINT_HD H2 make_##h##2(H, H), __##h##2##h##2(H), __halves2##h##2(H, H),                    \
      __float2##h##2_rn(float), __floats2##h##2_rn(float, float), __float22##h##2_rn(float2),      \
      __low2##h##2(H2), __high2##h##2(H2), __lows2##h##2(H2, H2), __highs2##h##2(H2, H2),          \
      __lowhigh2highlow(H2), __hisnan2(H2);                                                        \
  __CUDALINT_HD float __##h##2float(H), __low2float(H2), __high2float(H2);                         \
  __CUDALINT_HD float2 __##h##22float2(H2);                                                        \
  __CUDALINT_HD short __##h##_as_short(H);                                                         \
  __CUDALINT_HD unsigned short __##h##_as_ushort(H);                                               \
  __CUDALINT_HD bool __hisnan(H);                                                                  \
  __CUDALINT_HD int __hisinf(H);
