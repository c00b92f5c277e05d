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

template <class S>
__device__ void curand_init(unsigned long long seed, unsigned long long subsequence,
                            unsigned long long offset, S *state);
template <class S> __device__ void skipahead(unsigned long long, S *);
template <class S> __device__ unsigned curand(S *);
template <class S> __device__ uint4 curand4(S *);
template <class S> __device__ float curand_uniform(S *);
template <class S> __device__ float4 curand_uniform4(S *);
template <class S> __device__ double curand_uniform_double(S *);
template <class S> __device__ float curand_normal(S *);
template <class S> __device__ float2 curand_normal2(S *);
template <class S> __device__ float4 curand_normal4(S *);
template <class S> __device__ double curand_normal_double(S *);
template <class S> __device__ float curand_log_normal(S *, float, float);
template <class S> __device__ unsigned curand_poisson(S *, double);
