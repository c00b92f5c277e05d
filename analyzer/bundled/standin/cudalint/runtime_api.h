// The runtime API, less launches and graphs (launch.h) and textures (textures.h).
#pragma once

extern "C" {
// The device runtime has these too.
__CUDALINT_HD const char *cudaGetErrorName(cudaError_t), *cudaGetErrorString(cudaError_t);
__CUDALINT_HD cudaError_t cudaGetLastError(), cudaPeekAtLastError(), cudaDeviceSynchronize(),
    cudaGetDevice(int *), cudaGetDeviceCount(int *), cudaRuntimeGetVersion(int *),
    cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int device),
    cudaDeviceGetLimit(size_t *, cudaLimit), cudaMalloc(void **devPtr, size_t size),
    cudaFree(void *devPtr), cudaStreamCreateWithFlags(cudaStream_t *, unsigned flags),
    cudaStreamDestroy(cudaStream_t), cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0),
    cudaEventCreateWithFlags(cudaEvent_t *, unsigned flags), cudaEventDestroy(cudaEvent_t),
    cudaEventRecord(cudaEvent_t, cudaStream_t = 0),
    cudaMemcpyAsync(void *dst, const void *src, size_t, cudaMemcpyKind, cudaStream_t = 0),
    cudaMemsetAsync(void *devPtr, int value, size_t, cudaStream_t = 0);

// Devices.
cudaError_t cudaSetDevice(int), cudaSetDeviceFlags(unsigned), cudaGetDeviceFlags(unsigned *),
    cudaDeviceReset(), cudaDriverGetVersion(int *), cudaGetDeviceProperties(cudaDeviceProp *, int),
    cudaChooseDevice(int *, const cudaDeviceProp *), cudaDeviceSetLimit(cudaLimit, size_t),
    cudaDeviceSetCacheConfig(cudaFuncCache), cudaDeviceGetCacheConfig(cudaFuncCache *),
    cudaDeviceSetSharedMemConfig(cudaSharedMemConfig), cudaDeviceGetPCIBusId(char *, int, int),
    cudaDeviceGetStreamPriorityRange(int *, int *), cudaDeviceCanAccessPeer(int *, int, int),
    cudaDeviceEnablePeerAccess(int, unsigned), cudaDeviceDisablePeerAccess(int),
    cudaCtxResetPersistingL2Cache(), cudaProfilerStart(), cudaProfilerStop();

// Streams and events.
cudaError_t cudaStreamCreate(cudaStream_t *), cudaStreamSynchronize(cudaStream_t),
    cudaStreamCreateWithPriority(cudaStream_t *, unsigned flags, int priority),
    cudaStreamQuery(cudaStream_t), cudaStreamGetFlags(cudaStream_t, unsigned *),
    cudaStreamGetPriority(cudaStream_t, int *),
    cudaStreamAddCallback(cudaStream_t, cudaStreamCallback_t, void *, unsigned),
    cudaStreamAttachMemAsync(cudaStream_t, void *, size_t = 0, unsigned = cudaMemAttachSingle),
    cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t, void *), cudaEventCreate(cudaEvent_t *),
    cudaEventRecordWithFlags(cudaEvent_t, cudaStream_t = 0, unsigned = 0),
    cudaEventQuery(cudaEvent_t), cudaEventSynchronize(cudaEvent_t),
    cudaEventElapsedTime(float *, cudaEvent_t, cudaEvent_t);

// Allocation.
cudaError_t cudaMallocHost(void **ptr, size_t), cudaHostAlloc(void **ptr, size_t, unsigned flags),
    cudaMallocManaged(void **devPtr, size_t, unsigned flags = cudaMemAttachGlobal),
    cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height),
    cudaMalloc3D(cudaPitchedPtr *, cudaExtent), cudaMallocAsync(void **, size_t, cudaStream_t),
    cudaMallocFromPoolAsync(void **, size_t, cudaMemPool_t, cudaStream_t), cudaFreeHost(void *),
    cudaFreeAsync(void *, cudaStream_t), cudaHostRegister(void *ptr, size_t, unsigned flags),
    cudaHostUnregister(void *), cudaHostGetDevicePointer(void **device, void *host, unsigned flags),
    cudaMemGetInfo(size_t *, size_t *), cudaDeviceGetDefaultMemPool(cudaMemPool_t *, int),
    cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void *),
    cudaMemPoolGetAttribute(cudaMemPool_t, cudaMemPoolAttr, void *),
    cudaPointerGetAttributes(cudaPointerAttributes *, const void *),
    cudaMemPrefetchAsync(const void *, size_t, cudaMemLocation, unsigned, cudaStream_t = 0),
    cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, cudaMemLocation),
    cudaIpcGetMemHandle(cudaIpcMemHandle_t *, void *), cudaIpcCloseMemHandle(void *),
    cudaIpcOpenMemHandle(void **, cudaIpcMemHandle_t, unsigned),
    cudaIpcGetEventHandle(cudaIpcEventHandle_t *, cudaEvent_t),
    cudaIpcOpenEventHandle(cudaEvent_t *, cudaIpcEventHandle_t);

// Copies.
cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, cudaMemcpyKind kind),
    cudaMemcpy2D(void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind),
    cudaMemcpy2DAsync(void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind,
                      cudaStream_t = 0),
    cudaMemcpy3D(const cudaMemcpy3DParms *),
    cudaMemcpy3DAsync(const cudaMemcpy3DParms *, cudaStream_t = 0),
    cudaMemcpyPeer(void *, int, const void *, int, size_t),
    cudaMemcpyPeerAsync(void *, int, const void *, int, size_t, cudaStream_t = 0),
    cudaMemset(void *devPtr, int value, size_t count),
    cudaMemset2D(void *, size_t, int, size_t, size_t),
    cudaMemset2DAsync(void *, size_t, int, size_t, size_t, cudaStream_t = 0),
    cudaMemset3D(cudaPitchedPtr, int, cudaExtent);

// Graphics.
cudaError_t cudaGraphicsMapResources(int, cudaGraphicsResource_t *, cudaStream_t = 0),
    cudaGraphicsUnmapResources(int, cudaGraphicsResource_t *, cudaStream_t = 0),
    cudaGraphicsUnregisterResource(cudaGraphicsResource_t),
    cudaGraphicsResourceGetMappedPointer(void **, size_t *, cudaGraphicsResource_t),
    cudaGraphicsSubResourceGetMappedArray(cudaArray_t *, cudaGraphicsResource_t, unsigned, unsigned);
}

cudaExtent make_cudaExtent(size_t, size_t, size_t);
cudaPos make_cudaPos(size_t, size_t, size_t);
cudaPitchedPtr make_cudaPitchedPtr(void *, size_t, size_t, size_t);

cudaError_t cudaEventCreate(cudaEvent_t *, unsigned flags);
cudaError_t cudaMallocHost(void **ptr, size_t, unsigned flags);
template <class _T> __CUDALINT_HD cudaError_t cudaMalloc(_T **devPtr, size_t);
template <class _T> cudaError_t cudaMallocHost(_T **ptr, size_t, unsigned flags = 0);
template <class _T> cudaError_t cudaHostAlloc(_T **ptr, size_t, unsigned flags);
template <class _T> cudaError_t cudaHostGetDevicePointer(_T **device, void *host, unsigned flags);
template <class _T> cudaError_t cudaMallocManaged(_T **, size_t, unsigned = cudaMemAttachGlobal);
template <class _T> cudaError_t cudaMallocPitch(_T **, size_t *pitch, size_t width, size_t height);
template <class _T> cudaError_t cudaMallocAsync(_T **, size_t, cudaStream_t);
template <class _T> cudaError_t cudaMallocAsync(_T **, size_t, cudaMemPool_t, cudaStream_t);
template <class _T> cudaError_t cudaMallocFromPoolAsync(_T **, size_t, cudaMemPool_t, cudaStream_t);

template <class _T> cudaError_t cudaGetSymbolAddress(void **devPtr, const _T &symbol);
template <class _T> cudaError_t cudaGetSymbolSize(size_t *, const _T &symbol);
template <class _T>
cudaError_t cudaMemcpyToSymbol(const _T &symbol, const void *src, size_t count, size_t offset = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice);
template <class _T>
cudaError_t cudaMemcpyFromSymbol(void *dst, const _T &symbol, size_t count, size_t offset = 0,
                                 cudaMemcpyKind = cudaMemcpyDeviceToHost);
template <class _T>
cudaError_t cudaMemcpyToSymbolAsync(const _T &symbol, const void *src, size_t count, size_t = 0,
                                    cudaMemcpyKind = cudaMemcpyHostToDevice, cudaStream_t = 0);
template <class _T>
cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const _T &symbol, size_t count, size_t = 0,
                                      cudaMemcpyKind = cudaMemcpyDeviceToHost, cudaStream_t = 0);
