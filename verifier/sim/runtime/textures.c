// Arrays, which are plain rows of device memory here, and the objects that name them.
#include "verifier/sim/runtime/runtime.h"

#include <string.h>

typedef struct cudaArray {
  struct cudaChannelFormatDesc format;
  struct cudaExtent extent;
  unsigned flags;
  char *bytes;
} Array;

static size_t size_of(struct cudaChannelFormatDesc format) {
  return (size_t)(format.x + format.y + format.z + format.w) / 8;
}

static size_t at_least_one(size_t size) {
  return size ? size : 1;
}

size_t element_size_of(cudaArray_const_t array) {
  return size_of(array->format);
}

struct cudaPitchedPtr box_of_array(cudaArray_const_t array) {
  size_t pitch = array->extent.width * element_size_of(array);
  return (struct cudaPitchedPtr){array->bytes, pitch, pitch, at_least_one(array->extent.height)};
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind) {
  return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags) {
  enter();
  if (format->f > cudaChannelFormatKindFloat)
    lack("packed or compressed formats of an array");
  *array = NEW(&arena, Array);
  **array = (Array){*format, extent, flags,
                    reserve_memory(size_of(*format) * extent.width * at_least_one(extent.height) *
                                       at_least_one(extent.depth),
                                   false)};
  return leave((*array)->bytes ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return cudaFree(array ? array->bytes : NULL);
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array) {
  *format = array->format;
  return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array) {
  if (extent)
    *extent = array->extent;
  if (flags)
    *flags = array->flags;
  return format ? cudaGetChannelDesc(format, array) : cudaSuccess;
}

static char *place_in(cudaArray_const_t array, size_t byte, size_t row) {
  return array->bytes + row * box_of_array(array).pitch + byte;
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t byte, size_t row, const void *from,
                                size_t pitch, size_t width, size_t height,
                                enum cudaMemcpyKind kind) {
  return cudaMemcpy2D(place_in(to, byte, row), box_of_array(to).pitch, from, pitch, width, height,
                      kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t byte, size_t row, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(place_in(to, byte, row), box_of_array(to).pitch, from, pitch, width,
                           height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t byte,
                                  size_t row, size_t width, size_t height,
                                  enum cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, pitch, place_in(from, byte, row), box_of_array(from).pitch, width, height,
                      kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t byte,
                                       size_t row, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, pitch, place_in(from, byte, row), box_of_array(from).pitch, width,
                           height, kind, stream);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t byte, size_t row, const void *from,
                              size_t size, enum cudaMemcpyKind kind) {
  return cudaMemcpy(place_in(to, byte, row), from, size, kind);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t byte, size_t row,
                                size_t size, enum cudaMemcpyKind kind) {
  return cudaMemcpy(to, place_in(from, byte, row), size, kind);
}

static Texture texture_of(struct cudaChannelFormatDesc format, const void *bytes,
                          struct cudaExtent extent, size_t pitch) {
  return (Texture){TEXTURE_MARK,
                   (uint8_t)(format.x ? size_of(format) * 8 / (size_t)format.x : 0),
                   (uint8_t)(format.x / 8),
                   format.f == cudaChannelFormatKindFloat    ? ELEMENT_FLOAT
                   : format.f == cudaChannelFormatKindSigned ? ELEMENT_SIGNED
                                                             : ELEMENT_UNSIGNED,
                   .sizes = {(uint32_t)at_least_one(extent.width),
                             (uint32_t)at_least_one(extent.height),
                             (uint32_t)at_least_one(extent.depth)},
                   .address = (uintptr_t)bytes,
                   .pitch = pitch};
}

static Texture describe(const struct cudaResourceDesc *resource) {
  if (resource->resType == cudaResourceTypeArray) {
    const Array *array = resource->res.array.array;
    return texture_of(array->format, array->bytes, array->extent, box_of_array(array).pitch);
  }
  if (resource->resType == cudaResourceTypePitch2D)
    return texture_of(
        resource->res.pitch2D.desc, resource->res.pitch2D.devPtr,
        (struct cudaExtent){resource->res.pitch2D.width, resource->res.pitch2D.height, 0},
        resource->res.pitch2D.pitchInBytes);
  struct cudaChannelFormatDesc format = resource->res.linear.desc;
  size_t size = resource->res.linear.sizeInBytes;
  return texture_of(format, resource->res.linear.devPtr,
                    (struct cudaExtent){size / at_least_one(size_of(format)), 0, 0}, size);
}

static cudaError_t make_object(unsigned long long *object, Texture texture) {
  enter();
  Texture *kept = texture.channels ? reserve_memory(sizeof texture, false) : NULL;
  if (kept)
    *kept = texture;
  *object = (uintptr_t)kept;
  return leave(kept ? cudaSuccess : cudaErrorInvalidValue);
}

// A fetch past the end of linear memory gives 0.
cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *settings,
                                    const struct cudaResourceViewDesc *view) {
  if (view || settings->sRGB) {
    enter();
    lack("views of a texture, and sRGB");
  }
  Texture texture = describe(resource);
  bool is_linear = resource->resType == cudaResourceTypeLinear;
  texture.is_filtered = !is_linear && settings->filterMode == cudaFilterModeLinear;
  texture.has_unit_coordinates = !is_linear && settings->normalizedCoords;
  texture.has_unit_values = settings->readMode == cudaReadModeNormalizedFloat;
  for (size_t axis = 0; axis < COUNT_OF(texture.edges); axis++)
    texture.edges[axis] = is_linear ? EDGE_HAS_BORDER : (uint8_t)settings->addressMode[axis];
  if (!is_linear)
    memcpy(texture.border, settings->borderColor, sizeof texture.border);
  return make_object(object, texture);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object,
                                    const struct cudaResourceDesc *resource) {
  return make_object(object, describe(resource));
}

// Kernels that are still to run may use it, so it is kept.
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  (void)object;
  return check_device(0);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  return cudaDestroyTextureObject(object);
}
