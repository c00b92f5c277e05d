// Element types, and what device code does with them.
#pragma once

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__

#define __CUDALINT_MIXED(T, op, Other, Result)                                                     \
  C10_HOST_DEVICE Result operator op(T, Other), operator op(Other, T);
#define __CUDALINT_OPERATOR(T, op)                                                                 \
  C10_HOST_DEVICE T operator op(const T &, const T &), &operator op##=(T &, const T &);            \
  C10_HOST_DEVICE float &operator op##=(float &, const T &);                                       \
  __CUDALINT_MIXED(T, op, float, float) __CUDALINT_MIXED(T, op, double, double)                    \
  __CUDALINT_MIXED(T, op, int, T) __CUDALINT_MIXED(T, op, int64_t, T)
#define __CUDALINT_FLOAT(T, Bits, native)                                                          \
  struct T {                                                                                       \
    Bits x;                                                                                        \
    struct from_bits_t {};                                                                         \
    C10_HOST_DEVICE static constexpr from_bits_t from_bits() { return {}; }                        \
    T() = default;                                                                                 \
    C10_HOST_DEVICE constexpr T(Bits bits, from_bits_t) : x(bits) {}                               \
    C10_HOST_DEVICE T(float);                                                                      \
    C10_HOST_DEVICE operator float() const;                                                        \
    native                                                                                         \
  };                                                                                               \
  C10_HOST_DEVICE T operator-(const T &);                                                          \
  __CUDALINT_OPERATOR(T, +) __CUDALINT_OPERATOR(T, -)                                              \
  __CUDALINT_OPERATOR(T, *) __CUDALINT_OPERATOR(T, /)
#define __CUDALINT_NATIVE(T, Native, conversion)                                                   \
  C10_HOST_DEVICE T(const Native &);                                                               \
  conversion C10_HOST_DEVICE operator Native() const;

namespace c10 {
__CUDALINT_FLOAT(Half, uint16_t, __CUDALINT_NATIVE(Half, __half, ))
__CUDALINT_FLOAT(BFloat16, uint16_t, __CUDALINT_NATIVE(BFloat16, __nv_bfloat16, explicit))
__CUDALINT_FLOAT(Float8_e4m3fn, uint8_t, )
__CUDALINT_FLOAT(Float8_e4m3fnuz, uint8_t, )
__CUDALINT_FLOAT(Float8_e5m2, uint8_t, )
__CUDALINT_FLOAT(Float8_e5m2fnuz, uint8_t, )

template <class T> struct complex {
  using value_type = T;
  T real_, imag_;
  C10_HOST_DEVICE constexpr complex(const T &re = T(), const T &im = T()) : real_(re), imag_(im) {}
  template <class U> C10_HOST_DEVICE complex(const complex<U> &);
  C10_HOST_DEVICE T real() const, imag() const;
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
template <ScalarType N> using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<N>::type;
} // namespace impl
#define __CUDALINT_MAPPING(T, name)                                                                \
  constexpr ScalarType k##name = ScalarType::name;                                                 \
  template <> struct impl::ScalarTypeToCPPType<k##name> { using type = T; };                       \
  template <> struct CppTypeToScalarType<T> : std::integral_constant<ScalarType, k##name> {};
__CUDALINT_SCALAR_TYPES(__CUDALINT_MAPPING)
constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong,
                     kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble;
} // namespace c10

namespace at {
using namespace c10;
template <class T>
using opmath_type = std::conditional_t<(sizeof(T) < 4 && std::is_class<T>::value), float, T>;
template <class T, bool>
using acc_type = std::conditional_t<std::is_integral<T>::value, int64_t, opmath_type<T>>;
template <class T> C10_HOST_DEVICE constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> C10_HOST_DEVICE constexpr T round_up(T a, T b) { return ceil_div(a, b) * b; }

template <class T> struct DefaultPtrTraits { typedef T *PtrType; };
template <class T> struct RestrictPtrTraits { typedef T *__restrict__ PtrType; };

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class I = int64_t>
struct TensorAccessor {
  T *data_;
  const I *sizes_, *strides_;
  C10_HOST_DEVICE I size(I i) const { return sizes_[i]; }
  C10_HOST_DEVICE I stride(I i) const { return strides_[i]; }
  C10_HOST_DEVICE T *data() const { return data_; }
  C10_HOST_DEVICE decltype(auto) operator[](I i) const {
    if constexpr (N == 1)
      return (data_[strides_[0] * i]);
    else
      return TensorAccessor<T, N - 1, Traits, I>{data_ + strides_[0] * i, sizes_ + 1, strides_ + 1};
  }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class I = int64_t>
struct GenericPackedTensorAccessor : TensorAccessor<T, N, Traits, I> {};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class I = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, I>;
} // namespace at

__device__ c10::Half __ldg(const c10::Half *);
__device__ c10::BFloat16 __ldg(const c10::BFloat16 *);
__device__ c10::Half atomicAdd(c10::Half *, c10::Half);
__device__ c10::BFloat16 atomicAdd(c10::BFloat16 *, c10::BFloat16);
template <class T> __device__ T gpuAtomicAdd(T *address, __cudalint::value<T>);
template <class T> __device__ T gpuAtomicMax(T *address, __cudalint::value<T>);
template <class T> __device__ T gpuAtomicMin(T *address, __cudalint::value<T>);
template <class T> __device__ T gpuAtomicMul(T *address, __cudalint::value<T>);
template <class T> __device__ void gpuAtomicAddNoReturn(T *address, __cudalint::value<T>);
