// The standard headers that nvcc brings in unasked, and the part of libc that the device has.
#pragma once

#include <limits.h>
#include <stddef.h>

// Kernels still parse on a machine that has no C++ headers.
#if __has_include(<cstdlib>)
#include <cstdlib>
// libstdc++'s special functions (std::beta, ...) would take half of a small file's parse time.
#undef _GLIBCXX_USE_STD_SPEC_FUNCS
#include <ctype.h>
#include <limits>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>
#endif

// Only now: with this defined, libstdc++ and glibc disagree about __float128.
#define __CUDACC__ 1

extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t), free(void *), *memcpy(void *, const void *, size_t),
    *memset(void *, int, size_t);
__device__ void __assert_fail(const char *, const char *, unsigned, const char *)
    __attribute__((noreturn));
__device__ long clock();
__device__ long long clock64();
}

namespace std {
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
} // namespace std
