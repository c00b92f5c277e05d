// The driver's calls for modules, launches, memory, streams and events. Its statuses, flags and
// handles are the runtime's, and all its contexts are one.
#include "verifier/sim/runtime/runtime.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// NOLINTBEGIN(performance-no-int-to-ptr,bugprone-macro-parentheses)
#define AS(name, call, ...)                                                                        \
  CUresult name(__VA_ARGS__) {                                                                     \
    return (CUresult)(call);                                                                       \
  }
#define POINTER(address) ((void *)(uintptr_t)(address))

static struct CUctx_st {
  char unused;
} only_context;

static cudaError_t give_context(CUcontext *context, CUdevice device) {
  if (context)
    *context = &only_context;
  return check_device(device);
}

static cudaError_t give_text(const char **place, const char *text) {
  *place = text;
  return cudaSuccess;
}

AS(cuInit, check_device(0), UNUSED unsigned flags)
AS(cuDriverGetVersion, cudaDriverGetVersion(version), int *version)
AS(cuGetErrorName, give_text(text, cudaGetErrorName((cudaError_t)error)), CUresult error,
   const char **text)
AS(cuGetErrorString, give_text(text, cudaGetErrorString((cudaError_t)error)), CUresult error,
   const char **text)
AS(cuDeviceGetCount, cudaGetDeviceCount(count), int *count)
AS(cuDeviceGet, check_device(*device = number), CUdevice *device, int number)
AS(cuDeviceGetAttribute, cudaDeviceGetAttribute(value, (enum cudaDeviceAttr)attribute, device),
   int *value, CUdevice_attribute attribute, CUdevice device)
AS(cuDeviceTotalMem, cudaMemGetInfo(&(size_t){0}, size), size_t *size, UNUSED CUdevice device)
AS(cuMemGetInfo, cudaMemGetInfo(unused, total), size_t *unused, size_t *total)

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  struct cudaDeviceProp properties;
  cudaError_t status = cudaGetDeviceProperties(&properties, device);
  snprintf(name, (size_t)size, "%s", properties.name);
  return (CUresult)status;
}

#if CUDA_VERSION >= 13000
AS(cuCtxCreate, give_context(context, device), CUcontext *context,
   UNUSED CUctxCreateParams *settings, UNUSED unsigned flags, CUdevice device)
#else
AS(cuCtxCreate, give_context(context, device), CUcontext *context, UNUSED unsigned flags,
   CUdevice device)
#endif
AS(cuDevicePrimaryCtxRetain, give_context(context, device), CUcontext *context, CUdevice device)
AS(cuDevicePrimaryCtxRelease, check_device(device), CUdevice device)
AS(cuCtxDestroy, cudaDeviceSynchronize(), UNUSED CUcontext context)
AS(cuCtxGetCurrent, give_context(context, 0), CUcontext *context)
AS(cuCtxPopCurrent, give_context(context, 0), CUcontext *context)
AS(cuCtxSetCurrent, cudaSuccess, UNUSED CUcontext context)
AS(cuCtxPushCurrent, cudaSuccess, UNUSED CUcontext context)
AS(cuCtxGetDevice, cudaGetDevice(device), CUdevice *device)
AS(cuCtxSynchronize, cudaDeviceSynchronize(), void)

AS(cuMemAlloc, cudaMalloc((void **)address, size), CUdeviceptr *address, size_t size)
AS(cuMemAllocPitch, cudaMallocPitch((void **)address, pitch, width, height), CUdeviceptr *address,
   size_t *pitch, size_t width, size_t height, UNUSED unsigned element)
AS(cuMemAllocManaged, cudaMallocManaged((void **)address, size, flags), CUdeviceptr *address,
   size_t size, unsigned flags)
AS(cuMemAllocAsync, cudaMallocAsync((void **)address, size, stream), CUdeviceptr *address,
   size_t size, CUstream stream)
AS(cuMemAllocHost, cudaMallocHost(pointer, size), void **pointer, size_t size)
AS(cuMemHostAlloc, cudaHostAlloc(pointer, size, flags), void **pointer, size_t size, unsigned flags)
AS(cuMemHostRegister, cudaHostRegister(pointer, size, flags), void *pointer, size_t size,
   unsigned flags)
AS(cuMemHostUnregister, cudaHostUnregister(pointer), void *pointer)
AS(cuMemHostGetDevicePointer, cudaHostGetDevicePointer((void **)address, pointer, flags),
   CUdeviceptr *address, void *pointer, unsigned flags)
AS(cuMemFree, cudaFree(POINTER(address)), CUdeviceptr address)
AS(cuMemFreeAsync, cudaFreeAsync(POINTER(address), stream), CUdeviceptr address, CUstream stream)
AS(cuMemFreeHost, cudaFreeHost(pointer), void *pointer)

#define COPIES(name, target, source)                                                               \
  AS(name, cudaMemcpy(POINTER(to), POINTER(from), size, cudaMemcpyDefault), target to,             \
     source from, size_t size)                                                                     \
  AS(name##Async, cudaMemcpyAsync(POINTER(to), POINTER(from), size, cudaMemcpyDefault, stream),    \
     target to, source from, size_t size, CUstream stream)
COPIES(cuMemcpy, CUdeviceptr, CUdeviceptr)
COPIES(cuMemcpyHtoD, CUdeviceptr, const void *)
COPIES(cuMemcpyDtoH, void *, CUdeviceptr)
COPIES(cuMemcpyDtoD, CUdeviceptr, CUdeviceptr)

static TaskTransfer fill_of(CUdeviceptr to, uint32_t value, uint32_t size, size_t count) {
  return (TaskTransfer){{POINTER(to), .pitch = size * count},
                        .extent = {size * count, 1, 1},
                        .pattern = value,
                        .pattern_size = size};
}

#define FILLS(name, type)                                                                          \
  AS(name, issue_transfer(fill_of(to, value, sizeof value, count), NULL, false), CUdeviceptr to,   \
     type value, size_t count)                                                                     \
  AS(name##Async, issue_transfer(fill_of(to, value, sizeof value, count), stream, true),           \
     CUdeviceptr to, type value, size_t count, CUstream stream)
FILLS(cuMemsetD8, unsigned char)
FILLS(cuMemsetD16, unsigned short)
FILLS(cuMemsetD32, unsigned)

AS(cuStreamCreate, cudaStreamCreateWithFlags(stream, flags), CUstream *stream, unsigned flags)
AS(cuStreamDestroy, cudaStreamDestroy(stream), CUstream stream)
AS(cuStreamSynchronize, cudaStreamSynchronize(stream), CUstream stream)
AS(cuStreamQuery, cudaStreamQuery(stream), CUstream stream)
AS(cuStreamWaitEvent, cudaStreamWaitEvent(stream, event, flags), CUstream stream, CUevent event,
   unsigned flags)
AS(cuLaunchHostFunc, cudaLaunchHostFunc(stream, function, data), CUstream stream, CUhostFn function,
   void *data)
AS(cuEventCreate, cudaEventCreateWithFlags(event, flags), CUevent *event, unsigned flags)
AS(cuEventDestroy, cudaEventDestroy(event), CUevent event)
AS(cuEventRecord, cudaEventRecord(event, stream), CUevent event, CUstream stream)
AS(cuEventSynchronize, cudaEventSynchronize(event), CUevent event)
AS(cuEventQuery, cudaEventQuery(event), CUevent event)
AS(cuEventElapsedTime, cudaEventElapsedTime(milliseconds, start, end), float *milliseconds,
   CUevent start, CUevent end)

// The program may free its image at once.
static cudaError_t load_image(void *module, const void *image, size_t size) {
  enter();
  Binary *binary = *(Binary **)module = NEW(&arena, Binary);
  binary->number = ask(SIM_MODULE, 0, image, size).number;
  return leave(cudaSuccess);
}

cudaError_t take_file(ImageTaker *take, void *into, const char *path) {
  struct stat facts = {0};
  int file = open(path, O_RDONLY | O_CLOEXEC);
  void *image = file < 0 || fstat(file, &facts)
                    ? MAP_FAILED
                    : mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (file >= 0)
    close(file);
  if (image == MAP_FAILED)
    return cudaErrorFileNotFound;
  cudaError_t status = take(into, image, (size_t)facts.st_size);
  munmap(image, (size_t)facts.st_size);
  return status;
}

static cudaError_t find_kernel(void *kernel, void *module, const char *name) {
  enter();
  *(const void **)kernel = add_kernel(module, name);
  return leave(*(const void **)kernel ? cudaSuccess : cudaErrorSymbolNotFound);
}

static cudaError_t find_variable(CUdeviceptr *address, size_t *size, void *module,
                                 const char *name) {
  enter();
  const Symbol *variable = variable_at(add_variable(module, name));
  if (variable && address)
    *address = variable->number;
  if (variable && size)
    *size = variable->size;
  return leave(variable ? cudaSuccess : cudaErrorSymbolNotFound);
}

AS(cuModuleLoad, take_file(load_image, module, path), CUmodule *module, const char *path)
AS(cuModuleLoadData, load_image(module, image, size_of_image(image)), CUmodule *module,
   const void *image)
AS(cuModuleLoadFatBinary, cuModuleLoadData(module, image), CUmodule *module, const void *image)
AS(cuModuleLoadDataEx, cuModuleLoadData(module, image), CUmodule *module, const void *image,
   UNUSED unsigned count, UNUSED CUjit_option *options, UNUSED void **values)
AS(cuModuleGetFunction, find_kernel(function, module, name), CUfunction *function, CUmodule module,
   const char *name)
AS(cuModuleGetGlobal, find_variable(address, size, module, name), CUdeviceptr *address,
   size_t *size, CUmodule module, const char *name)
AS(cuModuleUnload, cudaSuccess, UNUSED CUmodule module)

#define LIBRARY_OPTIONS                                                                            \
  UNUSED CUjit_option *options, UNUSED void **values, UNUSED unsigned count,                       \
      UNUSED CUlibraryOption *own_options, UNUSED void **own_values, UNUSED unsigned own_count
AS(cuLibraryLoadData, load_image(library, image, size_of_image(image)), CUlibrary *library,
   const void *image, LIBRARY_OPTIONS)
AS(cuLibraryLoadFromFile, take_file(load_image, library, path), CUlibrary *library,
   const char *path, LIBRARY_OPTIONS)
AS(cuLibraryGetKernel, find_kernel(kernel, library, name), CUkernel *kernel, CUlibrary library,
   const char *name)
AS(cuLibraryGetGlobal, find_variable(address, size, library, name), CUdeviceptr *address,
   size_t *size, CUlibrary library, const char *name)
AS(cuLibraryUnload, cudaSuccess, UNUSED CUlibrary library)
AS(cuKernelGetFunction, give_text((const char **)function, (const char *)kernel),
   CUfunction *function, CUkernel kernel)

static cudaError_t give_largest_block(int *blocks, int *threads, const void *function, int limit) {
  struct cudaFuncAttributes facts = {0};
  cudaError_t status = cudaFuncGetAttributes(&facts, function);
  *threads = limit && limit < facts.maxThreadsPerBlock ? limit : facts.maxThreadsPerBlock;
  *blocks = SIM_MULTIPROCESSORS;
  return status;
}

AS(cuFuncSetAttribute, cudaFuncSetAttribute(function, (enum cudaFuncAttribute)attribute, value),
   CUfunction function, CUfunction_attribute attribute, int value)
AS(cuOccupancyMaxActiveBlocksPerMultiprocessor,
   cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared), int *blocks,
   CUfunction function, int threads, size_t shared)
AS(cuOccupancyMaxPotentialBlockSize, give_largest_block(blocks, threads, function, limit),
   int *blocks, int *threads, CUfunction function, UNUSED CUoccupancyB2DSize shared_of,
   UNUSED size_t shared, int limit)

#define SHAPE                                                                                      \
  unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,           \
      unsigned block_z, unsigned shared, CUstream stream
#define CONFIG                                                                                     \
  (&(cudaLaunchConfig_t){                                                                          \
      {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, .stream = stream})
AS(cuLaunchKernel, launch_kernel("cuLaunchKernel", CONFIG, function, arguments, extra, false),
   CUfunction function, SHAPE, void **arguments, void **extra)
AS(cuLaunchCooperativeKernel,
   launch_kernel("cuLaunchCooperativeKernel", CONFIG, function, arguments, NULL, true),
   CUfunction function, SHAPE, void **arguments)

// The two kinds of attribute have one layout.
CUresult cuLaunchKernelEx(const CUlaunchConfig *given, CUfunction function, void **arguments,
                          void **extra) {
  cudaLaunchConfig_t config = {{given->gridDimX, given->gridDimY, given->gridDimZ},
                               {given->blockDimX, given->blockDimY, given->blockDimZ},
                               given->sharedMemBytes,
                               given->hStream,
                               (cudaLaunchAttribute *)given->attrs,
                               given->numAttrs};
  return (CUresult)launch_kernel(__func__, &config, function, arguments, extra, false);
}

// NVRTC asks for one, and does without.
AS(cuGetExportTable, cudaErrorNotSupported, UNUSED const void **table, UNUSED const CUuuid *name)

// A runtime that was linked statically begins by asking the driver for all its functions.
CUresult cuGetProcAddress(UNUSED const char *name, UNUSED void **function, UNUSED int version,
                          UNUSED cuuint64_t flags, UNUSED CUdriverProcAddressQueryResult *found) {
  enter();
  lack("a way into a static CUDA runtime; link with -cudart=shared, or with CMake's "
       "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared");
}
// NOLINTEND(performance-no-int-to-ptr,bugprone-macro-parentheses)
