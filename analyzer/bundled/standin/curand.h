#pragma once

typedef struct curandGenerator_st *curandGenerator_t;
typedef enum curandStatus { CURAND_STATUS_SUCCESS } curandStatus_t;
typedef enum curandRngType {
  CURAND_RNG_PSEUDO_DEFAULT = 100, CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A = 121,
  CURAND_RNG_PSEUDO_MTGP32 = 141, CURAND_RNG_PSEUDO_MT19937, CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
  CURAND_RNG_QUASI_DEFAULT = 200, CURAND_RNG_QUASI_SOBOL32
} curandRngType_t;

extern "C" curandStatus_t curandCreateGenerator(curandGenerator_t *, curandRngType_t),
    curandDestroyGenerator(curandGenerator_t), curandSetStream(curandGenerator_t, cudaStream_t),
    curandSetPseudoRandomGeneratorSeed(curandGenerator_t, unsigned long long),
    curandGenerate(curandGenerator_t, unsigned *, size_t),
    curandGenerateUniform(curandGenerator_t, float *, size_t),
    curandGenerateUniformDouble(curandGenerator_t, double *, size_t),
    curandGenerateNormal(curandGenerator_t, float *, size_t, float, float),
    curandGenerateNormalDouble(curandGenerator_t, double *, size_t, double, double);
