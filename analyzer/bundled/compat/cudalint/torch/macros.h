// Checks, registration, and dispatch on the element type.
#pragma once

// A check cannot change what is launched, so its arguments are not even read.
#define TORCH_CHECK(...) {}
#define TORCH_CHECK_EQ(...) do {} while (0)
#define TORCH_CHECK_NE(...) do {} while (0)
#define TORCH_CHECK_LE(...) do {} while (0)
#define TORCH_CHECK_LT(...) do {} while (0)
#define TORCH_CHECK_GE(...) do {} while (0)
#define TORCH_CHECK_GT(...) do {} while (0)
#define TORCH_CHECK_VALUE(...) do {} while (0)
#define TORCH_CHECK_INDEX(...) do {} while (0)
#define TORCH_INTERNAL_ASSERT(...) do {} while (0)
#define TORCH_WARN(...) do {} while (0)
#define TORCH_WARN_ONCE(...) do {} while (0)
#define AT_ASSERT(...) do {} while (0)
#define AT_ASSERTM(...) {}
#define AT_CHECK(...) do {} while (0)
#define AT_ERROR(...) {}
#define C10_CUDA_KERNEL_LAUNCH_CHECK(...) do {} while (0)
#define C10_CUDA_CHECK(call) do { (void)(call); } while (0)
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define THCudaCheck C10_CUDA_CHECK
#define CUDA_KERNEL_ASSERT(condition) if (!(condition)) { __builtin_trap(); }

#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define C10_ALWAYS_INLINE inline
#define C10_RESTRICT __restrict
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_UNUSED
#define TORCH_API
#define TORCH_FN(function) function
#define CUDA_KERNEL_LOOP_TYPE(i, n, type)                                                          \
  for (type i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)

#define __CUDALINT_REGISTRAR_AT(line, m) static void __cudalint_register_##line(torch::Library &m)
#define __CUDALINT_REGISTRAR(line, m) __CUDALINT_REGISTRAR_AT(line, m)
#define PYBIND11_MODULE(name, m) __CUDALINT_REGISTRAR(__LINE__, m)
#define TORCH_LIBRARY(name, m) __CUDALINT_REGISTRAR(__LINE__, m)
#define TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define TORCH_LIBRARY_IMPL(name, key, m) __CUDALINT_REGISTRAR(__LINE__, m)

#define STABLE_TORCH_LIBRARY TORCH_LIBRARY
#define STABLE_TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define STABLE_TORCH_LIBRARY_IMPL TORCH_LIBRARY_IMPL
#define STD_TORCH_CHECK TORCH_CHECK
#define TORCH_BOX TORCH_FN
#define THO_DISPATCH_SWITCH AT_DISPATCH_SWITCH
#define THO_DISPATCH_CASE AT_DISPATCH_CASE

#define AT_DISPATCH_SWITCH(type, name, ...)                                                        \
  [&] {                                                                                            \
    switch ((c10::ScalarType)(type)) {                                                             \
      __VA_ARGS__                                                                                  \
    default:                                                                                       \
      __builtin_trap();                                                                            \
    }                                                                                              \
  }()
#define AT_PRIVATE_CASE_TYPE_USING_HINT(type, alias, ...)                                          \
  case type: {                                                                                     \
    using alias = c10::impl::ScalarTypeToCPPTypeT<type>;                                           \
    return __VA_ARGS__();                                                                          \
  }
#define AT_DISPATCH_CASE(type, ...) AT_PRIVATE_CASE_TYPE_USING_HINT(type, scalar_t, __VA_ARGS__)
#define AT_DISPATCH_INDEX_TYPES(type, name, ...)                                                   \
  AT_DISPATCH_SWITCH(type, name,                                                                   \
                     AT_PRIVATE_CASE_TYPE_USING_HINT(c10::kInt, index_t, __VA_ARGS__)              \
                     AT_PRIVATE_CASE_TYPE_USING_HINT(c10::kLong, index_t, __VA_ARGS__))

// Each family is read for its usual types, and for those that the user adds.
#define __CUDALINT_CASE(name, ...) AT_DISPATCH_CASE(c10::k##name, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) \
  __CUDALINT_CASE(Double, __VA_ARGS__) __CUDALINT_CASE(Float, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES_AND_HALF(...) \
  __CUDALINT_CASE(Double, __VA_ARGS__) __CUDALINT_CASE(Float, __VA_ARGS__) __CUDALINT_CASE(Half, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) \
  __CUDALINT_CASE(Half, __VA_ARGS__) __CUDALINT_CASE(BFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) \
  __CUDALINT_CASE(Byte, __VA_ARGS__) __CUDALINT_CASE(Int, __VA_ARGS__) __CUDALINT_CASE(Long, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...) \
  __CUDALINT_CASE(Int, __VA_ARGS__) __CUDALINT_CASE(Long, __VA_ARGS__) __CUDALINT_CASE(Float, __VA_ARGS__)
#define AT_DISPATCH_CASE_COMPLEX_TYPES(...) \
  __CUDALINT_CASE(ComplexFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES AT_DISPATCH_CASE_FLOATING_TYPES
#define AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX AT_DISPATCH_CASE_ALL_TYPES

#define __CUDALINT_AND0(cases, type, name, ...) AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__))
#define __CUDALINT_AND1(cases, a, type, name, ...) \
  AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__))
#define __CUDALINT_AND2(cases, a, b, type, name, ...) \
  AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__) \
                     AT_DISPATCH_CASE(b, __VA_ARGS__))
#define __CUDALINT_AND3(cases, a, b, c, ...) __CUDALINT_AND2(cases, a, b, __VA_ARGS__)
#define __CUDALINT_AND4(cases, a, b, c, d, ...) __CUDALINT_AND2(cases, a, b, __VA_ARGS__)

#define AT_DISPATCH_FLOATING_TYPES(...) __CUDALINT_AND0(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...) __CUDALINT_AND1(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...) __CUDALINT_AND2(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(...) __CUDALINT_AND3(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND4(...) __CUDALINT_AND4(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) __CUDALINT_AND0(AT_DISPATCH_CASE_FLOATING_TYPES_AND_HALF, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...) __CUDALINT_AND0(AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) __CUDALINT_AND0(AT_DISPATCH_CASE_INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...) __CUDALINT_AND1(AT_DISPATCH_CASE_INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...) __CUDALINT_AND0(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...) __CUDALINT_AND1(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...) __CUDALINT_AND2(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...) __CUDALINT_AND3(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_COMPLEX_TYPES(...) __CUDALINT_AND0(AT_DISPATCH_CASE_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES(...) __CUDALINT_AND0(AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1(...) __CUDALINT_AND1(AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2(...) __CUDALINT_AND2(AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX(...) __CUDALINT_AND0(AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND(...) __CUDALINT_AND1(AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2(...) __CUDALINT_AND2(AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3(...) __CUDALINT_AND3(AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND4(...) __CUDALINT_AND4(AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
