// What stands for a type, a function or a constant of a library that the stand-ins lack.
#pragma once
#pragma clang system_header

namespace __cudalint {
struct unknown {
  long __state = 0;
  unknown() = default;
  template <class... _A> __host__ __device__ unknown(const _A &...);
  template <class _T> __host__ __device__ operator _T() const;
  template <class... _A> __host__ __device__ unknown operator()(_A &&...) const;
  template <class _A> __host__ __device__ unknown operator[](const _A &) const;
#define __CUDALINT_BOTH_WAYS(Result, op)                                                           \
  template <class _A> __host__ __device__ Result operator op(const _A &) const;                    \
  friend __host__ __device__ Result operator op(double, const unknown &);
  __CUDALINT_BOTH_WAYS(unknown, +) __CUDALINT_BOTH_WAYS(unknown, -) __CUDALINT_BOTH_WAYS(unknown, *)
  __CUDALINT_BOTH_WAYS(unknown, /) __CUDALINT_BOTH_WAYS(bool, ==) __CUDALINT_BOTH_WAYS(bool, !=)
  __CUDALINT_BOTH_WAYS(bool, <) __CUDALINT_BOTH_WAYS(bool, >)
#undef __CUDALINT_BOTH_WAYS
};
} // namespace __cudalint

#define __CUDALINT_UNKNOWN_FUNCTION(storage, name)                                                 \
  template <class... _A> storage __host__ __device__ __cudalint::unknown name(const _A &...);      \
  template <class _T, class... _A> storage __host__ __device__ __cudalint::unknown name(_A &&...);
