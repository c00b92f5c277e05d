// Every way to start a kernel from the runtime API: launches, their attributes, and graphs.
#pragma once

enum cudaLaunchAttributeID {
  cudaLaunchAttributeIgnore,
  cudaLaunchAttributeAccessPolicyWindow,
  cudaLaunchAttributeCooperative,
  cudaLaunchAttributeSynchronizationPolicy,
  cudaLaunchAttributeClusterDimension,
  cudaLaunchAttributeClusterSchedulingPolicyPreference,
  cudaLaunchAttributeProgrammaticStreamSerialization,
  cudaLaunchAttributeProgrammaticEvent,
  cudaLaunchAttributePriority,
  cudaLaunchAttributeMemSyncDomainMap,
  cudaLaunchAttributeMemSyncDomain,
  cudaLaunchAttributePreferredClusterDimension,
  cudaLaunchAttributeLaunchCompletionEvent,
  cudaLaunchAttributeDeviceUpdatableKernelNode,
  cudaLaunchAttributePreferredSharedMemoryCarveout
};

struct cudaAccessPolicyWindow {
  void *base_ptr;
  size_t num_bytes;
  float hitRatio;
  cudaAccessProperty hitProp, missProp;
};
struct cudaLaunchMemSyncDomainMap { unsigned char default_, remote; };

// The padding keeps its place, because brace initialisers count on it.
union cudaLaunchAttributeValue {
  char pad[64];
  int cooperative, priority, programmaticStreamSerializationAllowed;
  unsigned sharedMemCarveout;
  struct { unsigned x, y, z; } clusterDim, preferredClusterDim;
  struct { cudaEvent_t event; int flags, triggerAtBlockStart; } programmaticEvent;
  struct { cudaEvent_t event; int flags; } launchCompletionEvent;
  cudaAccessPolicyWindow accessPolicyWindow;
  cudaSynchronizationPolicy syncPolicy;
  cudaClusterSchedulingPolicy clusterSchedulingPolicyPreference;
  cudaLaunchMemSyncDomainMap memSyncDomainMap;
  cudaLaunchMemSyncDomain memSyncDomain;
};

typedef struct cudaLaunchAttribute_st {
  cudaLaunchAttributeID id;
  char pad[4];
  cudaLaunchAttributeValue val;
} cudaLaunchAttribute;

typedef struct cudaLaunchConfig_st {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute *attrs;
  unsigned numAttrs;
} cudaLaunchConfig_t;

#define cudaKernelNodeAttrID cudaLaunchAttributeID
#define cudaKernelNodeAttrValue cudaLaunchAttributeValue
#define cudaKernelNodeAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaKernelNodeAttributeCooperative cudaLaunchAttributeCooperative
#define cudaKernelNodeAttributeClusterDimension cudaLaunchAttributeClusterDimension
#define cudaKernelNodeAttributePriority cudaLaunchAttributePriority
#define cudaStreamAttrID cudaLaunchAttributeID
#define cudaStreamAttrValue cudaLaunchAttributeValue
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaStreamAttributeSynchronizationPolicy cudaLaunchAttributeSynchronizationPolicy
#define cudaStreamAttributePriority cudaLaunchAttributePriority

struct cudaKernelNodeParams {
  void *func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
};
struct cudaKernelNodeParamsV2 {
  void *func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
};
struct cudaMemsetParams { void *dst; size_t pitch; unsigned value, elementSize; size_t width, height; };
struct cudaHostNodeParams { cudaHostFn_t fn; void *userData; };
struct cudaConditionalNodeParams {
  cudaGraphConditionalHandle handle;
  cudaGraphConditionalNodeType type;
  unsigned size;
  cudaGraph_t *phGraph_out;
};
struct cudaGraphNodeParams {
  cudaGraphNodeType type;
  int reserved0[3];
  union {
    long long reserved1[29];
    cudaKernelNodeParamsV2 kernel;
    cudaMemsetParams memset;
    cudaHostNodeParams host;
    cudaConditionalNodeParams conditional;
  };
};
typedef struct cudaGraphEdgeData_st { unsigned char from_port, to_port, type; } cudaGraphEdgeData;
struct cudaGraphExecUpdateResultInfo {
  cudaGraphExecUpdateResult result;
  cudaGraphNode_t errorNode, errorFromNode;
};

#define __CUDALINT_LAUNCH_PARAMS dim3 gridDim, dim3 blockDim, void **args
#define __CUDALINT_NEW_NODE cudaGraphNode_t *node, cudaGraph_t, const cudaGraphNode_t *__deps, size_t

extern "C" {
// What clang turns <<<>>> into, on the host and on the device.
unsigned __cudaPushCallConfiguration(dim3 gridDim, dim3 blockDim, size_t sharedMem = 0,
                                     void *stream = 0);
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ cudaError_t cudaLaunchDevice(void *func, void *parameterBuffer, dim3 gridDim,
                                        dim3 blockDim, unsigned sharedMem, cudaStream_t stream);

cudaError_t cudaLaunchKernel(const void *func, __CUDALINT_LAUNCH_PARAMS, size_t, cudaStream_t),
    cudaLaunchCooperativeKernel(const void *func, __CUDALINT_LAUNCH_PARAMS, size_t, cudaStream_t),
    cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args),
    cudaFuncGetAttributes(cudaFuncAttributes *, const void *func),
    cudaFuncSetAttribute(const void *func, cudaFuncAttribute, int),
    cudaFuncSetCacheConfig(const void *func, cudaFuncCache),
    cudaGetFuncBySymbol(cudaFunction_t *, const void *func),
    cudaStreamSetAttribute(cudaStream_t, cudaStreamAttrID, const cudaStreamAttrValue *),
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func, int, size_t);

cudaError_t cudaGraphCreate(cudaGraph_t *, unsigned flags), cudaGraphDestroy(cudaGraph_t),
    cudaGraphClone(cudaGraph_t *, cudaGraph_t), cudaGraphExecDestroy(cudaGraphExec_t),
    cudaGraphInstantiate(cudaGraphExec_t *, cudaGraph_t, unsigned long long flags = 0),
    cudaGraphInstantiateWithFlags(cudaGraphExec_t *, cudaGraph_t, unsigned long long flags = 0),
    cudaGraphUpload(cudaGraphExec_t, cudaStream_t),
    cudaGraphExecUpdate(cudaGraphExec_t, cudaGraph_t, cudaGraphExecUpdateResultInfo *),
    cudaGraphGetNodes(cudaGraph_t, cudaGraphNode_t *, size_t *),
    cudaGraphGetRootNodes(cudaGraph_t, cudaGraphNode_t *, size_t *),
    cudaGraphNodeGetType(cudaGraphNode_t, cudaGraphNodeType *),
    cudaGraphDebugDotPrint(cudaGraph_t, const char *, unsigned),
    cudaGraphAddKernelNode(__CUDALINT_NEW_NODE, const cudaKernelNodeParams *params),
    cudaGraphAddMemcpyNode(__CUDALINT_NEW_NODE, const cudaMemcpy3DParms *),
    cudaGraphAddMemcpyNode1D(__CUDALINT_NEW_NODE, void *, const void *, size_t, cudaMemcpyKind),
    cudaGraphAddMemsetNode(__CUDALINT_NEW_NODE, const cudaMemsetParams *),
    cudaGraphAddHostNode(__CUDALINT_NEW_NODE, const cudaHostNodeParams *),
    cudaGraphAddChildGraphNode(__CUDALINT_NEW_NODE, cudaGraph_t),
    cudaGraphAddEmptyNode(__CUDALINT_NEW_NODE),
    cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t, const cudaGraphNode_t *__deps,
                     const cudaGraphEdgeData *, size_t, cudaGraphNodeParams *params),
    cudaGraphAddDependencies(cudaGraph_t, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                             const cudaGraphEdgeData *, size_t),
    cudaGraphKernelNodeGetParams(cudaGraphNode_t, cudaKernelNodeParams *),
    cudaGraphKernelNodeSetParams(cudaGraphNode_t, const cudaKernelNodeParams *),
    cudaGraphExecKernelNodeSetParams(cudaGraphExec_t, cudaGraphNode_t, const cudaKernelNodeParams *),
    cudaGraphKernelNodeGetAttribute(cudaGraphNode_t, cudaKernelNodeAttrID, cudaKernelNodeAttrValue *),
    cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attr,
                                    const cudaKernelNodeAttrValue *value),
    cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t, cudaGraphNode_t),
    cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *, cudaGraph_t, unsigned = 0,
                                     unsigned = 0),
    cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode),
    cudaStreamBeginCaptureToGraph(cudaStream_t, cudaGraph_t, const cudaGraphNode_t *,
                                  const cudaGraphEdgeData *, size_t, cudaStreamCaptureMode),
    cudaStreamEndCapture(cudaStream_t, cudaGraph_t *),
    cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus *),
    cudaStreamGetCaptureInfo(cudaStream_t, cudaStreamCaptureStatus *, unsigned long long * = 0,
                             cudaGraph_t * = 0, const cudaGraphNode_t ** = 0,
                             const cudaGraphEdgeData ** = 0, size_t * = 0);
__CUDALINT_HD cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t);

__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle, unsigned),
    cudaGridDependencySynchronize(), cudaTriggerProgrammaticLaunchCompletion();
__device__ cudaGraphExec_t cudaGetCurrentGraphExec();
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *, cudaGraph_t, cudaGraphNode_t *, char *, size_t);

template <class _T>
cudaError_t cudaLaunchKernel(_T *func, __CUDALINT_LAUNCH_PARAMS, size_t = 0, cudaStream_t = 0);
template <class _T>
cudaError_t cudaLaunchCooperativeKernel(_T *func, __CUDALINT_LAUNCH_PARAMS, size_t = 0,
                                        cudaStream_t = 0);
template <class... _Params, class... _Args>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(_Params...),
                               _Args &&...args);
template <class... _Args>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, cudaKernel_t kernel, _Args &&...args);
#undef __CUDALINT_LAUNCH_PARAMS
#undef __CUDALINT_NEW_NODE

template <class _T> cudaError_t cudaGetKernel(cudaKernel_t *, _T *func);
template <class _T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, _T *func);
template <class _T> cudaError_t cudaFuncSetAttribute(_T *func, cudaFuncAttribute, int);
template <class _T> cudaError_t cudaFuncSetCacheConfig(_T *func, cudaFuncCache);
template <class _T> cudaError_t cudaFuncSetSharedMemConfig(_T *func, cudaSharedMemConfig);

template <class _T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, _T func, int, size_t);
template <class _T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, _T func, int,
                                                                   size_t, unsigned);
template <class _T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *minGridSize, int *blockSize, _T func, size_t = 0,
                                               int = 0);
template <class _F, class _T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *minGridSize, int *blockSize, _T func,
                                                           _F, int = 0);
template <class _T> cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *, _T *func, int, int);
template <class _T>
cudaError_t cudaOccupancyMaxActiveClusters(int *, _T *func, const cudaLaunchConfig_t *);
template <class _T>
cudaError_t cudaOccupancyMaxPotentialClusterSize(int *, _T *func, const cudaLaunchConfig_t *);
