// Launches, and the questions about how many blocks fit.
#include "verifier/sim/runtime/runtime.h"

#include <stdio.h>
#include <string.h>

enum { DEEPEST_LAUNCH = 16, LARGEST_GRID_SIDE = 65535, LARGEST_BLOCK_DEPTH = 64 };

static uint64_t volume_of(const uint32_t sizes[3]) {
  return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

static bool has_valid_clusters(const Task *task) {
  const KernelRecord *shape = &task->record.record;
  const uint32_t *required = task->kernel->cluster;
  bool is_valid = volume_of(shape->cluster) <=
                  (task->kernel->allows_large_clusters ? 2UL : 1UL) * SIM_PORTABLE_CLUSTER;
  for (unsigned axis = 0; axis < 3; axis++)
    is_valid &= shape->grid[axis] % shape->cluster[axis] == 0 &&
                (!required[axis] || required[axis] == shape->cluster[axis]);
  return is_valid;
}

static cudaError_t objection_to(const Task *task) {
  const KernelRecord *shape = &task->record.record;
  const KernelFacts *facts = task->kernel->facts;
  uint64_t threads = volume_of(shape->block), blocks = volume_of(shape->grid);
  if (!threads || threads > SIM_LARGEST_BLOCK || shape->block[0] > SIM_LARGEST_BLOCK ||
      shape->block[1] > SIM_LARGEST_BLOCK || shape->block[2] > LARGEST_BLOCK_DEPTH || !blocks ||
      shape->grid[0] > INT32_MAX || shape->grid[1] > LARGEST_GRID_SIDE ||
      shape->grid[2] > LARGEST_GRID_SIDE)
    return cudaErrorInvalidConfiguration;
  if (!has_valid_clusters(task))
    return cudaErrorInvalidClusterSize;
  unsigned fitting =
      blocks_of_sm((unsigned)threads, (uint64_t)facts->static_shared + task->record.dynamic_shared);
  if (threads > facts->most_threads ||
      (facts->needs_most_threads && threads != facts->most_threads) ||
      task->record.dynamic_shared > task->kernel->size || !fitting)
    return cudaErrorInvalidValue;
  return shape->is_cooperative && blocks > (uint64_t)fitting * SIM_MULTIPROCESSORS
             ? cudaErrorCooperativeLaunchTooLarge
             : cudaSuccess;
}

cudaError_t refuse_unless_it_fits(Task *task) {
  TaskRecord record = task->record;
  record.refusal = (int32_t)objection_to(task);
  if (record.refusal)
    ask(SIM_START, 0, &record, sizeof record);
  return (cudaError_t)record.refusal;
}

static void read_packed_parameters(void *const *extra, char *parameters, size_t room) {
  const void *packed = NULL;
  size_t size = 0;
  for (; *extra; extra += 2) {
    if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
      packed = extra[1];
    else
      size = *(const size_t *)extra[1];
  }
  if (packed)
    memcpy(parameters, packed, size < room ? size : room);
}

cudaError_t prepare_launch(const char *api, const struct cudaKernelNodeParams *launch,
                           KernelRecord record, Task *task) {
  const Symbol *kernel = kernel_at(launch->func);
  if (!kernel)
    return cudaErrorInvalidDeviceFunction;
  char *parameters = arena_alloc(&arena, kernel->facts->parameter_size);
  for (uint32_t i = 0; launch->kernelParams && i < kernel->facts->parameter_count; i++)
    memcpy(parameters + kernel->facts->parameters[i].offset, launch->kernelParams[i],
           kernel->facts->parameters[i].size);
  if (launch->extra)
    read_packed_parameters(launch->extra, parameters, kernel->facts->parameter_size);
  memcpy(record.grid, &launch->gridDim, sizeof record.grid);
  memcpy(record.block, &launch->blockDim, sizeof record.block);
  for (unsigned axis = 0; axis < 3; axis++)
    if (!record.cluster[axis])
      record.cluster[axis] = kernel->cluster[axis] ? kernel->cluster[axis] : 1;
  task->kind = TASK_KERNEL;
  task->step.deed = DEED_LAUNCH;
  task->kernel = kernel;
  task->parameters = parameters;
  task->record = (TaskRecord){.kernel = (uint32_t)kernel->number,
                              .dynamic_shared = launch->sharedMemBytes,
                              .record = record};
  snprintf(task->record.api, sizeof task->record.api, "%s", api);
  return refuse_unless_it_fits(task);
}

void apply_attribute(cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value,
                     KernelRecord *record) {
  // Later headers name these two.
  enum { SHARED_MEMORY_CARVEOUT = 14, NVLINK_SCHEDULING = 16 };
  switch ((int)id) {
  case cudaLaunchAttributeCooperative:
    record->is_cooperative = value->cooperative != 0;
    break;
  case cudaLaunchAttributeClusterDimension:
    if (value->clusterDim.x && value->clusterDim.y && value->clusterDim.z)
      memcpy(record->cluster, &value->clusterDim, sizeof record->cluster);
    break;
  case cudaLaunchAttributeProgrammaticStreamSerialization:
    record->starts_early = value->programmaticStreamSerializationAllowed != 0;
    break;
  case cudaLaunchAttributeMemSyncDomain:
  case cudaLaunchAttributeMemSyncDomainMap:
    note_unmodelled("domains of memory synchronisation");
    break;
  case cudaLaunchAttributeProgrammaticEvent:
  case cudaLaunchAttributeLaunchCompletionEvent:
    lack("events that a launch records");
  // These only tune a real GPU.
  case cudaLaunchAttributeIgnore:
  case cudaLaunchAttributeAccessPolicyWindow:
  case cudaLaunchAttributeSynchronizationPolicy:
  case cudaLaunchAttributeClusterSchedulingPolicyPreference:
  case cudaLaunchAttributePriority:
  case SHARED_MEMORY_CARVEOUT:
  case NVLINK_SCHEDULING:
    break;
  default:
    lack(arena_printf(&arena, "the launch attribute %d", (int)id));
  }
}

static KernelRecord attributes_of(const cudaLaunchConfig_t *config) {
  KernelRecord record = {0};
  for (unsigned i = 0; i < config->numAttrs; i++)
    apply_attribute(config->attrs[i].id, &config->attrs[i].val, &record);
  return record;
}

cudaError_t launch_kernel(const char *api, const cudaLaunchConfig_t *config, const void *function,
                          void **arguments, void **extra, uint32_t is_cooperative) {
  enter();
  KernelRecord record = attributes_of(config);
  record.is_cooperative |= is_cooperative;
  Task task = {0};
  unsigned shared =
      config->dynamicSmemBytes < UINT32_MAX ? (unsigned)config->dynamicSmemBytes : UINT32_MAX;
  cudaError_t status =
      prepare_launch(api,
                     &(struct cudaKernelNodeParams){(void *)function, config->gridDim,
                                                    config->blockDim, shared, arguments, extra},
                     record, &task);
  if (!status)
    enqueue(config->stream, task);
  return leave(status);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *function,
                                void **arguments) {
  return launch_kernel("cudaLaunchKernelEx", config, function, arguments, NULL, false);
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream) {
  return launch_kernel(__func__, &(cudaLaunchConfig_t){grid, block, shared, .stream = stream},
                       function, arguments, NULL, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block,
                                        void **arguments, size_t shared, cudaStream_t stream) {
  return launch_kernel(__func__, &(cudaLaunchConfig_t){grid, block, shared, .stream = stream},
                       function, arguments, NULL, true);
}

// An argument of a launch may itself launch.
static _Thread_local cudaLaunchConfig_t configs[DEEPEST_LAUNCH];
static _Thread_local unsigned depth;

// NOLINTBEGIN(bugprone-reserved-identifier): <<<>>> becomes calls of these.
EXPORTED unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared,
                                              cudaStream_t stream) {
  configs[depth++ % DEEPEST_LAUNCH] = (cudaLaunchConfig_t){grid, block, shared, .stream = stream};
  return 0;
}

EXPORTED cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                                cudaStream_t *stream) {
  if (!depth)
    return cudaErrorMissingConfiguration;
  const cudaLaunchConfig_t *config = &configs[--depth % DEEPEST_LAUNCH];
  *grid = config->gridDim;
  *block = config->blockDim;
  *shared = config->dynamicSmemBytes;
  *stream = config->stream;
  return cudaSuccess;
}

EXPORTED cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}

EXPORTED cudaError_t __cudaLaunchKernel_ptsz(const void *kernel, dim3 grid, dim3 block,
                                             void **arguments, size_t shared, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared,
                          stream ? stream : cudaStreamPerThread);
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                          int threads, size_t shared) {
  enter();
  const Symbol *kernel = kernel_at(function);
  if (!kernel || threads <= 0)
    return leave(kernel ? cudaErrorInvalidValue : cudaErrorInvalidDeviceFunction);
  *blocks = (unsigned)threads > kernel->facts->most_threads
                ? 0
                : (int)blocks_of_sm((unsigned)threads, kernel->facts->static_shared + shared);
  return leave(cudaSuccess);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks,
                                                                   const void *function,
                                                                   int threads, size_t shared,
                                                                   unsigned flags) {
  (void)flags;
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared);
}

cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *function,
                                           const cudaLaunchConfig_t *config) {
  dim3 block = config->blockDim;
  cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      clusters, function, (int)(block.x * block.y * block.z), config->dynamicSmemBytes);
  if (status)
    return status;
  enter();
  KernelRecord record = attributes_of(config);
  uint64_t size = volume_of(*record.cluster ? record.cluster : kernel_at(function)->cluster);
  *clusters = *clusters * SIM_MULTIPROCESSORS / (size ? (int)size : 1);
  return leave(cudaSuccess);
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *function,
                                                 const cudaLaunchConfig_t *config) {
  (void)config;
  enter();
  const Symbol *kernel = kernel_at(function);
  *size = (kernel && kernel->allows_large_clusters ? 2 : 1) * SIM_PORTABLE_CLUSTER;
  return leave(kernel ? cudaSuccess : cudaErrorInvalidDeviceFunction);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function) {
  enum { REGISTERS_AT_FULL_OCCUPANCY = 32 };
  enter();
  const Symbol *kernel = kernel_at(function);
  if (kernel)
    *attributes =
        (struct cudaFuncAttributes){.sharedSizeBytes = kernel->facts->static_shared,
                                    .maxThreadsPerBlock = (int)kernel->facts->most_threads,
                                    .numRegs = REGISTERS_AT_FULL_OCCUPANCY,
                                    .ptxVersion = (int)kernel->facts->target,
                                    .binaryVersion = SIM_CAPABILITY,
                                    .maxDynamicSharedSizeBytes = (int)kernel->size};
  return leave(kernel ? cudaSuccess : cudaErrorInvalidDeviceFunction);
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute,
                                 int value) {
  enter();
  Symbol *kernel = kernel_at(function);
  if (!kernel)
    return leave(cudaErrorInvalidDeviceFunction);
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    if (value < 0 || !blocks_of_sm(1, (uint64_t)value + kernel->facts->static_shared))
      return leave(cudaErrorInvalidValue);
    kernel->size = (size_t)value;
  }
  if (attribute >= cudaFuncAttributeRequiredClusterWidth &&
      attribute <= cudaFuncAttributeRequiredClusterDepth)
    kernel->cluster[attribute - cudaFuncAttributeRequiredClusterWidth] = (uint32_t)value;
  if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed)
    kernel->allows_large_clusters = value;
  return leave(cudaSuccess);
}
