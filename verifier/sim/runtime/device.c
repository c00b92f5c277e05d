// What the modelled GPU says of itself.
#include "verifier/sim/runtime/runtime.h"

#include <string.h>

enum {
  LARGEST_SHARED = SIM_SHARED_OF_SM - SIM_RESERVED_SHARED,
  KILOHERTZ = 1000000,
  LARGEST_TEXTURE_SIDE = 1 << 14
};

// ROW(attribute without cudaDevAttr, field of cudaDeviceProp, value)
#define PROPERTIES(ROW)                                                                            \
  ROW(MaxThreadsPerBlock, maxThreadsPerBlock, SIM_LARGEST_BLOCK)                                   \
  ROW(MaxBlockDimX, maxThreadsDim[0], SIM_LARGEST_BLOCK)                                           \
  ROW(MaxBlockDimY, maxThreadsDim[1], SIM_LARGEST_BLOCK)                                           \
  ROW(MaxBlockDimZ, maxThreadsDim[2], 64)                                                          \
  ROW(MaxGridDimX, maxGridSize[0], INT32_MAX)                                                      \
  ROW(MaxGridDimY, maxGridSize[1], 65535)                                                          \
  ROW(MaxGridDimZ, maxGridSize[2], 65535)                                                          \
  ROW(MaxSharedMemoryPerBlock, sharedMemPerBlock, 48 << 10)                                        \
  ROW(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin, LARGEST_SHARED)                        \
  ROW(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor, SIM_SHARED_OF_SM)              \
  ROW(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock, SIM_RESERVED_SHARED)                \
  ROW(TotalConstantMemory, totalConstMem, 64 << 10)                                                \
  ROW(WarpSize, warpSize, 32)                                                                      \
  ROW(MaxPitch, memPitch, INT32_MAX)                                                               \
  ROW(MaxRegistersPerBlock, regsPerBlock, 64 << 10)                                                \
  ROW(MaxRegistersPerMultiprocessor, regsPerMultiprocessor, 64 << 10)                              \
  ROW(MultiProcessorCount, multiProcessorCount, SIM_MULTIPROCESSORS)                               \
  ROW(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor, SIM_WARPS_OF_SM * 32)              \
  ROW(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor, SIM_BLOCKS_OF_SM)                    \
  ROW(ComputeCapabilityMajor, major, SIM_CAPABILITY / 10)                                          \
  ROW(ComputeCapabilityMinor, minor, SIM_CAPABILITY % 10)                                          \
  ROW(L2CacheSize, l2CacheSize, 16 << 20)                                                          \
  ROW(GlobalMemoryBusWidth, memoryBusWidth, 256)                                                   \
  ROW(AsyncEngineCount, asyncEngineCount, 2)                                                       \
  ROW(Integrated, integrated, false)                                                               \
  ROW(PageableMemoryAccess, pageableMemoryAccess, false)                                           \
  ROW(ClusterLaunch, clusterLaunch, true)                                                          \
  ROW(EccEnabled, ECCEnabled, false)                                                               \
  ROW(TccDriver, tccDriver, false)                                                                 \
  ROW(IsMultiGpuBoard, isMultiGpuBoard, false)                                                     \
  ROW(PciDomainId, pciDomainID, 0)                                                                 \
  ROW(PciBusId, pciBusID, 0)                                                                       \
  ROW(PciDeviceId, pciDeviceID, 0)                                                                 \
  ROW(MaxPersistingL2CacheSize, persistingL2CacheMaxSize, 8 << 20)                                 \
  ROW(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize, 128 << 20)                             \
  ROW(StreamPrioritiesSupported, streamPrioritiesSupported, false)                                 \
  ROW(DirectManagedMemAccessFromHost, directManagedMemAccessFromHost, false)                       \
  ROW(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem, true)                  \
  ROW(HostRegisterSupported, hostRegisterSupported, true)                                          \
  ROW(ComputePreemptionSupported, computePreemptionSupported, true)                                \
  ROW(GlobalL1CacheSupported, globalL1CacheSupported, true)                                        \
  ROW(LocalL1CacheSupported, localL1CacheSupported, true)                                          \
  ROW(TextureAlignment, textureAlignment, 512)                                                     \
  ROW(TexturePitchAlignment, texturePitchAlignment, 32)                                            \
  ROW(MaxTexture1DWidth, maxTexture1D, 1 << 17)                                                    \
  ROW(MaxTexture2DWidth, maxTexture2D[0], 1 << 17)                                                 \
  ROW(MaxTexture2DHeight, maxTexture2D[1], 1 << 16)                                                \
  ROW(CanMapHostMemory, canMapHostMemory, true)                                                    \
  ROW(ConcurrentKernels, concurrentKernels, true)                                                  \
  ROW(UnifiedAddressing, unifiedAddressing, true)                                                  \
  ROW(ManagedMemory, managedMemory, true)                                                          \
  ROW(ConcurrentManagedAccess, concurrentManagedAccess, true)                                      \
  ROW(HostNativeAtomicSupported, hostNativeAtomicSupported, true)                                  \
  ROW(MemoryPoolsSupported, memoryPoolsSupported, true)                                            \
  ROW(CooperativeLaunch, cooperativeLaunch, true)

cudaError_t check_device(int device) {
  return LOCKED(device ? cudaErrorInvalidDevice : cudaSuccess);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
  cudaError_t status = check_device(device);
  *properties =
      (struct cudaDeviceProp){.name = "cudalint simulator", .totalGlobalMem = total_memory()};
#define SET_FIELD(attribute, field, value) properties->field = value;
  PROPERTIES(SET_FIELD)
  return status;
}

static bool is_a_texture_limit(enum cudaDeviceAttr attribute) {
  return (attribute >= cudaDevAttrMaxTexture1DWidth && attribute <= cudaDevAttrSurfaceAlignment) ||
         (attribute >= cudaDevAttrMaxTexture1DLayeredWidth &&
          attribute <= cudaDevAttrMaxTexture2DMipmappedHeight);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  static const struct {
    int attribute, value;
  } answers[] = {{cudaDevAttrClockRate, KILOHERTZ},
                 {cudaDevAttrMemoryClockRate, KILOHERTZ},
                 {cudaDevAttrComputeMode, cudaComputeModeDefault},
                 {cudaDevAttrKernelExecTimeout, false},
                 {cudaDevAttrGpuOverlap, true},
                 {cudaDevAttrMaxTexture1DLinearWidth, 1 << 28},
                 {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
                 {cudaDevAttrMemoryPoolSupportedHandleTypes, cudaMemHandleTypeNone},
                 {CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH, false},
                 {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, false},
#define ANSWER(attribute, field, value) {cudaDevAttr##attribute, value},
                 PROPERTIES(ANSWER)};
  for (size_t i = 0; i < COUNT_OF(answers); i++) {
    *value = answers[i].value;
    if (answers[i].attribute == (int)attribute)
      return check_device(device);
  }
  *value = LARGEST_TEXTURE_SIDE;
  if (is_a_texture_limit(attribute))
    return check_device(device);
  enter();
  lack(arena_printf(&arena, "the device attribute %d", (int)attribute));
}

static cudaError_t answer_with(int *answer, int value) {
  if (answer)
    *answer = value;
  return check_device(0);
}

cudaError_t cudaGetDeviceCount(int *count) {
  return answer_with(count, 1);
}

cudaError_t cudaGetDevice(int *device) {
  return answer_with(device, 0);
}

cudaError_t cudaSetDevice(int device) {
  return check_device(device);
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  *can = false;
  return check_device(device | peer);
}

// They are only remembered, and bind no kernel. 0 stands for the usual one.
static const size_t usual_limits[] = {
    [cudaLimitStackSize] = 1 << 10,        [cudaLimitPrintfFifoSize] = 1 << 20,
    [cudaLimitMallocHeapSize] = 8 << 20,   [cudaLimitDevRuntimePendingLaunchCount] = 2048,
    [cudaLimitMaxL2FetchGranularity] = 64, [cudaLimitPersistingL2CacheSize] = 0};
static size_t limits[COUNT_OF(usual_limits)];

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
  enter();
  if (limit >= COUNT_OF(limits))
    return leave(cudaErrorUnsupportedLimit);
  limits[limit] = value;
  return leave(cudaSuccess);
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
  enter();
  if (limit >= COUNT_OF(limits))
    return leave(cudaErrorUnsupportedLimit);
  *value = limits[limit] ? limits[limit] : usual_limits[limit];
  return leave(cudaSuccess);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
  return answer_with(version, CUDART_VERSION);
}

cudaError_t cudaDriverGetVersion(int *version) {
  return answer_with(version, CUDART_VERSION);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  answer_with(least, 0);
  return answer_with(greatest, 0);
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total) {
  enter();
  *total = total_memory();
  *unused = *total - ask(SIM_FIND, 0, NULL, 0).number;
  return leave(cudaSuccess);
}

cudaError_t cudaDeviceReset(void) {
  enter();
  await_device();
  ask(SIM_RESET, 0, NULL, 0);
  memset(limits, 0, sizeof limits);
  reset_tasks();
  reset_streams();
  reset_memory();
  reset_kernels();
  leave(cudaSuccess);
  cudaGetLastError();
  return cudaSuccess;
}
