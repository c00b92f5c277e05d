// Stands in for all that nvcc includes ahead of a CUDA file.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__
#pragma clang system_header

#define __CUDALINT_STANDIN__ 1
#define CUDART_VERSION 13000
#define __CUDART_API_VERSION 13000

// Helper libraries test these guards to learn which parts of CUDA are there.
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__

// clang-format off: each of these needs the ones above it.
#include "cudalint/qualifiers.h"
#include "cudalint/device_math.h"
#include "cudalint/libc.h"
#include "cudalint/vectors.h"
#include "cudalint/runtime_types.h"
#include "cudalint/runtime_api.h"
#include "cudalint/launch.h"
#include "cudalint/textures.h"
#include "cudalint/intrinsics.h"
// clang-format on

#endif
