// Element types, and what device code does with them.
#pragma once

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__

#define __CUDALINT_MIXED(_T, op, Other, Result)                                                    \
  C10_HOST_DEVICE Result operator op(_T, Other), operator op(Other, _T);
#define __CUDALINT_OPERATOR(_T, op)                                                                \
  C10_HOST_DEVICE _T operator op(const _T &, const _T &), &operator op##=(_T &, const _T &);       \
  C10_HOST_DEVICE float &operator op##=(float &, const _T &);                                      \
  __CUDALINT_MIXED(_T, op, float, float) __CUDALINT_MIXED(_T, op, double, double)                  \
  __CUDALINT_MIXED(_T, op, int, _T) __CUDALINT_MIXED(_T, op, int64_t, _T)
#define __CUDALINT_FLOAT(_T, Bits, native)                                                         \
  struct _T {                                                                                      \
    Bits x;                                                                                        \
    struct from_bits_t {};                                                                         \
    C10_HOST_DEVICE static constexpr from_bits_t from_bits() { return {}; }                        \
    _T() = default;                                                                                \
    C10_HOST_DEVICE constexpr _T(Bits bits, from_bits_t) : x(bits) {}                              \
    C10_HOST_DEVICE _T(float);                                                                     \
    C10_HOST_DEVICE operator float() const;                                                        \
    native                                                                                         \
  };                                                                                               \
  C10_HOST_DEVICE _T operator-(const _T &);                                                        \
  __CUDALINT_OPERATOR(_T, +) __CUDALINT_OPERATOR(_T, -)                                            \
  __CUDALINT_OPERATOR(_T, *) __CUDALINT_OPERATOR(_T, /)
#define __CUDALINT_NATIVE(_T, Native, conversion)                                                  \
  C10_HOST_DEVICE _T(const Native &);                                                              \
  conversion C10_HOST_DEVICE operator Native() const;

namespace c10 {
__CUDALINT_FLOAT(Half, uint16_t, __CUDALINT_NATIVE(Half, __half, ))
__CUDALINT_FLOAT(BFloat16, uint16_t, __CUDALINT_NATIVE(BFloat16, __nv_bfloat16, explicit))
__CUDALINT_FLOAT(Float8_e4m3fn, uint8_t, )
__CUDALINT_FLOAT(Float8_e4m3fnuz, uint8_t, )
__CUDALINT_FLOAT(Float8_e5m2, uint8_t, )
__CUDALINT_FLOAT(Float8_e5m2fnuz, uint8_t, )

template <class _T> struct complex {
  using value_type = _T;
  _T real_, imag_;
  C10_HOST_DEVICE constexpr complex(const _T &__re = _T(), const _T &__im = _T()) : real_(__re), imag_(__im) {}
  template <class _U> C10_HOST_DEVICE complex(const complex<_U> &);
  C10_HOST_DEVICE _T real() const, imag() const;
  C10_HOST_DEVICE complex operator-() const;
#define __CUDALINT_COMPLEX(op)                                                                     \
  C10_HOST_DEVICE complex &operator op##=(const complex &);                                        \
  friend C10_HOST_DEVICE complex operator op(complex a, const complex &b) { return a op## = b; }
  __CUDALINT_COMPLEX(+) __CUDALINT_COMPLEX(-) __CUDALINT_COMPLEX(*) __CUDALINT_COMPLEX(/)
};

#define __CUDALINT_SCALAR_TYPES(X)                                                                 \
  X(uint8_t, Byte) X(int8_t, Char) X(int16_t, Short) X(int, Int) X(int64_t, Long)                  \
  X(c10::Half, Half) X(float, Float) X(double, Double) X(c10::complex<c10::Half>, ComplexHalf)     \
  X(c10::complex<float>, ComplexFloat) X(c10::complex<double>, ComplexDouble) X(bool, Bool)        \
  X(c10::BFloat16, BFloat16) X(c10::Float8_e5m2, Float8_e5m2) X(c10::Float8_e4m3fn, Float8_e4m3fn) \
  X(c10::Float8_e5m2fnuz, Float8_e5m2fnuz) X(c10::Float8_e4m3fnuz, Float8_e4m3fnuz)                \
  X(uint16_t, UInt16) X(uint32_t, UInt32) X(uint64_t, UInt64)

#define __CUDALINT_ENUMERATOR(type, name) name,
enum class ScalarType : int8_t { __CUDALINT_SCALAR_TYPES(__CUDALINT_ENUMERATOR) Undefined };
template <class> struct CppTypeToScalarType;
namespace impl {
template <ScalarType> struct ScalarTypeToCPPType;
template <ScalarType _N> using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<_N>::type;
} // namespace impl
#define __CUDALINT_MAPPING(_T, name)                                                               \
  constexpr ScalarType k##name = ScalarType::name;                                                 \
  template <> struct impl::ScalarTypeToCPPType<k##name> { using type = _T; };                      \
  template <> struct CppTypeToScalarType<_T> : std::integral_constant<ScalarType, k##name> {};
__CUDALINT_SCALAR_TYPES(__CUDALINT_MAPPING)
constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong,
                     kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble;
} // namespace c10

namespace at {
using namespace c10;
template <class _T>
using opmath_type = std::conditional_t<(sizeof(_T) < 4 && std::is_class<_T>::value), float, _T>;
template <class _T, bool>
using acc_type = std::conditional_t<std::is_integral<_T>::value, int64_t, opmath_type<_T>>;
template <class _T> C10_HOST_DEVICE constexpr _T ceil_div(_T a, _T b) { return (a + b - 1) / b; }
template <class _T> C10_HOST_DEVICE constexpr _T round_up(_T a, _T b) { return ceil_div(a, b) * b; }

struct PhiloxCudaState {
  union Payload {
    uint64_t val;
    int64_t *ptr;
  };
  PhiloxCudaState() = default;
  PhiloxCudaState(uint64_t, uint64_t);
  Payload seed_, offset_;
  uint32_t offset_intragraph_;
  bool captured_;
};
namespace cuda::philox {
C10_HOST_DEVICE std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState);
}

template <class _T> struct DefaultPtrTraits { typedef _T *PtrType; };
template <class _T> struct RestrictPtrTraits { typedef _T *__restrict__ PtrType; };

template <class _T, size_t _N, template <class> class _Traits = DefaultPtrTraits, class _I = int64_t>
struct TensorAccessor {
  _T *data_;
  const _I *sizes_, *strides_;
  C10_HOST_DEVICE _I size(_I __i) const { return sizes_[__i]; }
  C10_HOST_DEVICE _I stride(_I __i) const { return strides_[__i]; }
  C10_HOST_DEVICE _T *data() const { return data_; }
  C10_HOST_DEVICE decltype(auto) operator[](_I __i) const {
    if constexpr (_N == 1)
      return (data_[strides_[0] * __i]);
    else
      return TensorAccessor<_T, _N - 1, _Traits, _I>{data_ + strides_[0] * __i, sizes_ + 1, strides_ + 1};
  }
};
template <class _T, size_t _N, template <class> class _Traits = DefaultPtrTraits, class _I = int64_t>
struct GenericPackedTensorAccessor : TensorAccessor<_T, _N, _Traits, _I> {};
template <class _T, size_t _N, template <class> class _Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<_T, _N, _Traits, int32_t>;
template <class _T, size_t _N, template <class> class _Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<_T, _N, _Traits, int64_t>;
template <class _T, size_t _N, template <class> class _Traits = DefaultPtrTraits, class _I = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<_T, _N, _Traits, _I>;
} // namespace at

__device__ c10::Half __ldg(const c10::Half *);
__device__ c10::BFloat16 __ldg(const c10::BFloat16 *);
__device__ c10::Half atomicAdd(c10::Half *, c10::Half);
__device__ c10::BFloat16 atomicAdd(c10::BFloat16 *, c10::BFloat16);
template <class _T> __device__ _T gpuAtomicAdd(_T *address, __cudalint::value<_T>);
template <class _T> __device__ _T gpuAtomicMax(_T *address, __cudalint::value<_T>);
template <class _T> __device__ _T gpuAtomicMin(_T *address, __cudalint::value<_T>);
template <class _T> __device__ _T gpuAtomicMul(_T *address, __cudalint::value<_T>);
template <class _T> __device__ void gpuAtomicAddNoReturn(_T *address, __cudalint::value<_T>);
