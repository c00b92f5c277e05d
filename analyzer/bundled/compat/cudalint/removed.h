// APIs that CUDA has dropped, so that old code still parses.
#pragma once

#ifndef __CUDALINT_STANDIN__
extern "C" __device__ cudaError_t cudaDeviceSynchronize();
#endif

#if CUDART_VERSION >= 13000
extern "C" cudaError_t cudaThreadSynchronize(), cudaThreadExit(),
    cudaThreadSetLimit(cudaLimit, size_t), cudaThreadGetLimit(size_t *, cudaLimit),
    cudaThreadSetCacheConfig(cudaFuncCache), cudaThreadGetCacheConfig(cudaFuncCache *);

struct cudaLaunchParams {
  void *func;
  dim3 gridDim, blockDim;
  void **args;
  size_t sharedMem;
  cudaStream_t stream;
};
extern "C" cudaError_t cudaLaunchCooperativeKernelMultiDevice(cudaLaunchParams *__launches,
                                                              unsigned count, unsigned flags = 0);
#define cudaCooperativeLaunchMultiDeviceNoPreSync 1
#define cudaCooperativeLaunchMultiDeviceNoPostSync 2
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDeviceAttr(96)

// CUDA 13 changed the parameters of these.
cudaError_t cudaMemPrefetchAsync(const void *, size_t, int device, cudaStream_t = 0),
    cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, int device),
    cudaGraphAddDependencies(cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, size_t),
    cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t, const cudaGraphNode_t *__deps, size_t,
                     cudaGraphNodeParams *params);

#ifndef __CUDALINT_STANDIN__
// The toolkit's struct cannot be reopened, so its name comes to mean one with the lost fields.
struct __cudalint_device_prop : cudaDeviceProp {
  int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode,
      cooperativeMultiDeviceLaunch, singleToDoublePrecisionPerfRatio, maxTexture1DLinear;
};
#define cudaDeviceProp __cudalint_device_prop

// clang has included cuda.h, where this name is a macro for the current version.
CUresult cuCtxCreate(CUcontext *, unsigned flags, CUdevice);
#endif

// The toolkit still has this group, behind a macro that nothing defines.
#if defined(__CUDALINT_STANDIN__) || !defined(_CG_HAS_MULTI_GRID_GROUP)
namespace cooperative_groups {
class multi_grid_group {
public:
  __device__ bool is_valid() const;
  __device__ void sync() const;
  __device__ unsigned long long size() const, num_threads() const, thread_rank() const;
  __device__ unsigned num_grids() const, grid_rank() const;
};
__device__ multi_grid_group this_multi_grid();
} // namespace cooperative_groups
#endif
#endif

#if CUDART_VERSION >= 12000
struct textureReference {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
};
struct surfaceReference { cudaChannelFormatDesc channelDesc; };

// The attributes let device code name a variable of these types.
template <class _T, int _Type = 1, cudaTextureReadMode _Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {};
template <class _T, int _Type = 1>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {};

namespace __cudalint {
template <class _T, cudaTextureReadMode> struct __texel { typedef _T type; };
template <int _Lanes> struct __floats { typedef float type; };
template <> struct __floats<2> { typedef float2 type; };
template <> struct __floats<4> { typedef float4 type; };
template <class _T> auto __lanes(_T *v, int, int) -> decltype(v->w, __floats<4>());
template <class _T> auto __lanes(_T *v, int, long) -> decltype(v->y, __floats<2>());
__floats<1> __lanes(...);
template <class _T> struct __texel<_T, cudaReadModeNormalizedFloat> : decltype(__lanes((_T *)0, 0, 0)) {};
} // namespace __cudalint

#define __CUDALINT_FETCH(name, ...)                                                                \
  template <class _T, int _Type, cudaTextureReadMode _Mode>                                        \
  __device__ typename __cudalint::__texel<_T, _Mode>::type name(texture<_T, _Type, _Mode>, __VA_ARGS__);
__CUDALINT_FETCH(tex1Dfetch, int)
__CUDALINT_FETCH(tex1D, float)
__CUDALINT_FETCH(tex2D, float, float)
__CUDALINT_FETCH(tex3D, float, float, float)
__CUDALINT_FETCH(tex1DLayered, float, int)
__CUDALINT_FETCH(tex2DLayered, float, float, int)
__CUDALINT_FETCH(texCubemap, float, float, float)
#undef __CUDALINT_FETCH

#define __CUDALINT_AT(...)                                                                         \
  surface<void, _Type>, __VA_ARGS__, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap
#define __CUDALINT_SURFACE(name, ...)                                                              \
  template <class _T, int _Type> __device__ _T name##read(__CUDALINT_AT(__VA_ARGS__));             \
  template <class _T, int _Type> __device__ void name##read(_T *, __CUDALINT_AT(__VA_ARGS__));     \
  template <class _T, int _Type> __device__ void name##write(_T, __CUDALINT_AT(__VA_ARGS__));
__CUDALINT_SURFACE(surf1D, int)
__CUDALINT_SURFACE(surf2D, int, int)
__CUDALINT_SURFACE(surf3D, int, int, int)
#undef __CUDALINT_SURFACE
#undef __CUDALINT_AT

#define __CUDALINT_BIND(Ref, Format)                                                               \
  cudaError_t cudaBindTexture(size_t *, Ref, const void *, Format, size_t = UINT_MAX),             \
      cudaBindTexture2D(size_t *, Ref, const void *, Format, size_t, size_t, size_t),              \
      cudaBindTextureToArray(Ref, cudaArray_const_t, Format), cudaUnbindTexture(Ref);
__CUDALINT_BIND(const textureReference &, const cudaChannelFormatDesc &)
__CUDALINT_BIND(const textureReference *, const cudaChannelFormatDesc *)
#undef __CUDALINT_BIND
cudaError_t cudaBindTexture(size_t *, const textureReference &, const void *, size_t = UINT_MAX),
    cudaBindTexture2D(size_t *, const textureReference &, const void *, size_t, size_t, size_t),
    cudaBindTextureToArray(const textureReference &, cudaArray_const_t),
    cudaBindSurfaceToArray(const surfaceReference &, cudaArray_const_t),
    cudaBindSurfaceToArray(const surfaceReference &, cudaArray_const_t, const cudaChannelFormatDesc &),
    cudaGraphExecUpdate(cudaGraphExec_t, cudaGraph_t, cudaGraphNode_t *, cudaGraphExecUpdateResult *);
#endif

// CCCL 3 dropped these along with that header.
#if __has_include(<thrust/version.h>) && !__has_include(<cub/iterator/counting_input_iterator.cuh>)
namespace thrust {
template <class _A, class _R> struct unary_function { typedef _A argument_type; typedef _R result_type; };
template <class _A, class _B, class _R> struct binary_function { typedef _R result_type; };
template <class _T = void> struct identity {
  template <class _U> constexpr _U &&operator()(_U &&value) const { return static_cast<_U &&>(value); }
};
} // namespace thrust
#endif
