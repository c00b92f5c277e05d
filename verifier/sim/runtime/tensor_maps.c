// The driver's functions that make tensor maps, with the limits that cuda.h gives.
#include "verifier/sim/runtime/runtime.h"

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop
#include <dlfcn.h>
#include <string.h>

enum { ALIGNMENT = 16, LARGEST_BOX_SIDE = 256, LARGEST_STEP = 8, STRIDE_BITS = 40 };
_Static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap), "it must fit");

static bool read_element_type(CUtensorMapDataType type, TensorMap *map) {
  static const uint8_t types[][2] = {[CU_TENSOR_MAP_DATA_TYPE_UINT8] = {ELEMENT_UNSIGNED, 1},
                                     [CU_TENSOR_MAP_DATA_TYPE_UINT16] = {ELEMENT_UNSIGNED, 2},
                                     [CU_TENSOR_MAP_DATA_TYPE_UINT32] = {ELEMENT_UNSIGNED, 4},
                                     [CU_TENSOR_MAP_DATA_TYPE_INT32] = {ELEMENT_SIGNED, 4},
                                     [CU_TENSOR_MAP_DATA_TYPE_UINT64] = {ELEMENT_UNSIGNED, 8},
                                     [CU_TENSOR_MAP_DATA_TYPE_INT64] = {ELEMENT_SIGNED, 8},
                                     [CU_TENSOR_MAP_DATA_TYPE_FLOAT16] = {ELEMENT_FLOAT, 2},
                                     [CU_TENSOR_MAP_DATA_TYPE_FLOAT32] = {ELEMENT_FLOAT, 4},
                                     [CU_TENSOR_MAP_DATA_TYPE_FLOAT64] = {ELEMENT_FLOAT, 8},
                                     [CU_TENSOR_MAP_DATA_TYPE_BFLOAT16] = {ELEMENT_BRAIN_FLOAT, 2},
                                     [CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ] = {ELEMENT_FLOAT, 4},
                                     [CU_TENSOR_MAP_DATA_TYPE_TFLOAT32] = {ELEMENT_FLOAT, 4},
                                     [CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ] = {ELEMENT_FLOAT, 4}};
  if (type >= COUNT_OF(types))
    return false;
  map->element_kind = types[type][0];
  map->element_size = types[type][1];
  return true;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *result, CUtensorMapDataType type, cuuint32_t rank,
                                void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
                                const cuuint32_t *box, const cuuint32_t *steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  (void)promotion;
  TensorMap map = {TENSOR_MAP_MARK, (uint8_t)rank, .fills_with_nan = fill != 0,
                   .address = (uintptr_t)address,
                   .swizzle_span = (uint8_t)(ALIGNMENT << (swizzle & 3))};
  if (interleave || swizzle > CU_TENSOR_MAP_SWIZZLE_128B || !read_element_type(type, &map)) {
    enter();
    lack("a tensor map that is interleaved, packed, or swizzled as only sm_100 can");
  }
  if (!result || !rank || rank > TENSOR_MAP_RANKS)
    return CUDA_ERROR_INVALID_VALUE;
  unsigned row = box[0] * map.element_size;
  bool is_valid = map.address % ALIGNMENT == 0 && row % ALIGNMENT == 0 &&
                  (!swizzle || row <= map.swizzle_span) &&
                  (!fill || map.element_kind >= ELEMENT_FLOAT);
  for (unsigned axis = 0; axis < rank; axis++) {
    map.sizes[axis] = sizes[axis];
    map.box[axis] = (uint16_t)box[axis];
    map.steps[axis] = (uint8_t)steps[axis];
    is_valid &= sizes[axis] - 1 <= UINT32_MAX && box[axis] - 1 < LARGEST_BOX_SIDE &&
                steps[axis] - 1 < LARGEST_STEP;
  }
  for (unsigned axis = 0; axis + 1 < rank; axis++) {
    map.strides[axis] = strides[axis];
    is_valid &= strides[axis] % ALIGNMENT == 0 && !(strides[axis] >> STRIDE_BITS);
  }
  if (!is_valid)
    return CUDA_ERROR_INVALID_VALUE;
  memcpy(memset(result, 0, sizeof *result), &map, sizeof map);
  return CUDA_SUCCESS;
}

CUresult cuTensorMapReplaceAddress(CUtensorMap *map, void *address) {
  if (!map || (uintptr_t)address % ALIGNMENT)
    return CUDA_ERROR_INVALID_VALUE;
  memcpy((char *)map + offsetof(TensorMap, address), (const void *)&address, sizeof address);
  return CUDA_SUCCESS;
}

// This library defines all of the driver's functions, if only to say that it lacks them.
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *outcome) {
  (void)version, (void)flags;
  *function = dlsym(RTLD_DEFAULT, name);
  if (outcome)
    *outcome = *function ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *outcome) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, outcome);
}
