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
extern "C" cudaError_t cudaLaunchCooperativeKernelMultiDevice(cudaLaunchParams *launches,
                                                              unsigned count, unsigned flags = 0);
#define cudaCooperativeLaunchMultiDeviceNoPreSync 1
#define cudaCooperativeLaunchMultiDeviceNoPostSync 2
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDeviceAttr(96)

// CUDA 13 changed the parameters of these.
cudaError_t cudaMemPrefetchAsync(const void *, size_t, int device, cudaStream_t = 0),
    cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, int device),
    cudaGraphAddDependencies(cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, size_t),
    cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t, const cudaGraphNode_t *deps, size_t,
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
template <class T, int Type = 1, cudaTextureReadMode Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {};
template <class T, int Type = 1>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {};

namespace __cudalint {
template <class T, cudaTextureReadMode> struct texel { typedef T type; };
template <int Lanes> struct floats { typedef float type; };
template <> struct floats<2> { typedef float2 type; };
template <> struct floats<4> { typedef float4 type; };
template <class T> auto lanes(T *v, int, int) -> decltype(v->w, floats<4>());
template <class T> auto lanes(T *v, int, long) -> decltype(v->y, floats<2>());
floats<1> lanes(...);
template <class T> struct texel<T, cudaReadModeNormalizedFloat> : decltype(lanes((T *)0, 0, 0)) {};
} // namespace __cudalint

#define __CUDALINT_FETCH(name, ...)                                                                \
  template <class T, int Type, cudaTextureReadMode Mode>                                           \
  __device__ typename __cudalint::texel<T, Mode>::type name(texture<T, Type, Mode>, __VA_ARGS__);
__CUDALINT_FETCH(tex1Dfetch, int)
__CUDALINT_FETCH(tex1D, float)
__CUDALINT_FETCH(tex2D, float, float)
__CUDALINT_FETCH(tex3D, float, float, float)
__CUDALINT_FETCH(tex1DLayered, float, int)
__CUDALINT_FETCH(tex2DLayered, float, float, int)
__CUDALINT_FETCH(texCubemap, float, float, float)
#undef __CUDALINT_FETCH

#define __CUDALINT_AT(...)                                                                         \
  surface<void, Type>, __VA_ARGS__, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap
#define __CUDALINT_SURFACE(name, ...)                                                              \
  template <class T, int Type> __device__ T name##read(__CUDALINT_AT(__VA_ARGS__));                \
  template <class T, int Type> __device__ void name##read(T *, __CUDALINT_AT(__VA_ARGS__));        \
  template <class T, int Type> __device__ void name##write(T, __CUDALINT_AT(__VA_ARGS__));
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
template <class A, class R> struct unary_function { typedef A argument_type; typedef R result_type; };
template <class A, class B, class R> struct binary_function { typedef R result_type; };
template <class T = void> struct identity {
  template <class U> constexpr U &&operator()(U &&value) const { return static_cast<U &&>(value); }
};
} // namespace thrust
#endif
