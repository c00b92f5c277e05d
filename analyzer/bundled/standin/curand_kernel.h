#pragma once

#include "curand.h"

#define __CUDALINT_STATE(name) typedef struct name { unsigned __words[12]; } name##_t;
__CUDALINT_STATE(curandStateXORWOW)
__CUDALINT_STATE(curandStateMRG32k3a)
__CUDALINT_STATE(curandStatePhilox4_32_10)
__CUDALINT_STATE(curandStateSobol32)
__CUDALINT_STATE(curandStateSobol64)
#undef __CUDALINT_STATE
typedef curandStateXORWOW curandState, curandState_t;

template <class _S>
__device__ void curand_init(unsigned long long seed, unsigned long long subsequence,
                            unsigned long long offset, _S *state);
template <class _S> __device__ void skipahead(unsigned long long, _S *);
template <class _S> __device__ unsigned curand(_S *);
template <class _S> __device__ uint4 curand4(_S *);
template <class _S> __device__ float curand_uniform(_S *);
template <class _S> __device__ float4 curand_uniform4(_S *);
template <class _S> __device__ double curand_uniform_double(_S *);
template <class _S> __device__ float curand_normal(_S *);
template <class _S> __device__ float2 curand_normal2(_S *);
template <class _S> __device__ float4 curand_normal4(_S *);
template <class _S> __device__ double curand_normal_double(_S *);
template <class _S> __device__ float curand_log_normal(_S *, float, float);
template <class _S> __device__ unsigned curand_poisson(_S *, double);
