// Arrays, and texture and surface objects. References, which CUDA 12 dropped, are in compat/.
#pragma once

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0c
#define cudaTextureType1DLayered 0xf1
#define cudaTextureType2DLayered 0xf2
#define cudaSurfaceType1D 0x01
#define cudaSurfaceType2D 0x02
#define cudaSurfaceType3D 0x03

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat,
  cudaChannelFormatKindNone
};
enum cudaResourceType {
  cudaResourceTypeArray, cudaResourceTypeMipmappedArray, cudaResourceTypeLinear,
  cudaResourceTypePitch2D
};
enum cudaTextureAddressMode {
  cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

struct cudaChannelFormatDesc { int x, y, z, w; cudaChannelFormatKind f; };
struct cudaResourceViewDesc;
struct cudaResourceDesc {
  cudaResourceType resType;
  union {
    struct { cudaArray_t array; } array;
    struct { cudaMipmappedArray_t mipmap; } mipmap;
    struct { void *devPtr; cudaChannelFormatDesc desc; size_t sizeInBytes; } linear;
    struct { void *devPtr; cudaChannelFormatDesc desc; size_t width, height, pitchInBytes; } pitch2D;
  } res;
};
struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};

extern "C" {
cudaChannelFormatDesc cudaCreateChannelDesc(int, int, int, int, cudaChannelFormatKind);
cudaError_t cudaFreeArray(cudaArray_t), cudaFreeMipmappedArray(cudaMipmappedArray_t),
    cudaMallocArray(cudaArray_t *, const cudaChannelFormatDesc *, size_t, size_t = 0, unsigned = 0),
    cudaMalloc3DArray(cudaArray_t *, const cudaChannelFormatDesc *, cudaExtent, unsigned = 0),
    cudaMallocMipmappedArray(cudaMipmappedArray_t *, const cudaChannelFormatDesc *, cudaExtent,
                             unsigned, unsigned = 0),
    cudaGetMipmappedArrayLevel(cudaArray_t *, cudaMipmappedArray_t, unsigned),
    cudaArrayGetInfo(cudaChannelFormatDesc *, cudaExtent *, unsigned *, cudaArray_t),
    cudaGetChannelDesc(cudaChannelFormatDesc *, cudaArray_const_t),
    cudaMemcpyToArray(cudaArray_t, size_t, size_t, const void *, size_t, cudaMemcpyKind),
    cudaMemcpyFromArray(void *, cudaArray_const_t, size_t, size_t, size_t, cudaMemcpyKind),
    cudaMemcpy2DToArray(cudaArray_t, size_t, size_t, const void *, size_t, size_t, size_t,
                        cudaMemcpyKind),
    cudaMemcpy2DFromArray(void *, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t,
                          cudaMemcpyKind),
    cudaCreateTextureObject(cudaTextureObject_t *, const cudaResourceDesc *,
                            const cudaTextureDesc *, const cudaResourceViewDesc *),
    cudaCreateSurfaceObject(cudaSurfaceObject_t *, const cudaResourceDesc *),
    cudaDestroyTextureObject(cudaTextureObject_t), cudaDestroySurfaceObject(cudaSurfaceObject_t);
}
template <class _T> cudaChannelFormatDesc cudaCreateChannelDesc();

#define __CUDALINT_FETCH(name, ...)                                                                \
  template <class _T> __device__ _T name(cudaTextureObject_t, __VA_ARGS__);                        \
  template <class _T> __device__ void name(_T *, cudaTextureObject_t, __VA_ARGS__);
__CUDALINT_FETCH(tex1Dfetch, int)
__CUDALINT_FETCH(tex1D, float)
__CUDALINT_FETCH(tex2D, float, float)
__CUDALINT_FETCH(tex3D, float, float, float)
__CUDALINT_FETCH(tex1DLod, float, float)
__CUDALINT_FETCH(tex2DLod, float, float, float)
__CUDALINT_FETCH(tex3DLod, float, float, float, float)
__CUDALINT_FETCH(tex1DLayered, float, int)
__CUDALINT_FETCH(tex2DLayered, float, float, int)
__CUDALINT_FETCH(tex2DGrad, float, float, float2, float2)
__CUDALINT_FETCH(tex2Dgather, float, float, int = 0)
__CUDALINT_FETCH(texCubemap, float, float, float)
#undef __CUDALINT_FETCH

#define __CUDALINT_AT(...)                                                                         \
  cudaSurfaceObject_t, __VA_ARGS__, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap
#define __CUDALINT_SURFACE(name, ...)                                                              \
  template <class _T> __device__ _T name##read(__CUDALINT_AT(__VA_ARGS__));                        \
  template <class _T> __device__ void name##read(_T *, __CUDALINT_AT(__VA_ARGS__));                \
  template <class _T> __device__ void name##write(_T, __CUDALINT_AT(__VA_ARGS__));
__CUDALINT_SURFACE(surf1D, int)
__CUDALINT_SURFACE(surf2D, int, int)
__CUDALINT_SURFACE(surf3D, int, int, int)
__CUDALINT_SURFACE(surf1DLayered, int, int)
__CUDALINT_SURFACE(surf2DLayered, int, int, int)
#undef __CUDALINT_SURFACE
#undef __CUDALINT_AT
