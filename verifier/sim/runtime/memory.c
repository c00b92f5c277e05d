// Allocations, and host memory that the program pins.
#include "verifier/sim/runtime/runtime.h"

enum { PITCH_ALIGNMENT = 512 };

static VEC(MemoryRecord) registered;
static Map managed; // By the address at which each starts.

MemoryRecord allocation_at(const void *address) {
  if (is_in_device_span(address))
    return *(const MemoryRecord *)ask(SIM_FIND, (uintptr_t)address, NULL, 0).body;
  EACH (record, registered)
    if ((uintptr_t)address - record->address < record->size)
      return *record;
  return (MemoryRecord){0};
}

static void mark_managed(const void *allocation, bool is_so) {
  *map_slot(&arena, &managed, &allocation, sizeof allocation) = is_so ? &managed : NULL;
}

void note_managed(const void *allocation) {
  mark_managed(allocation, true);
}

bool is_managed(const void *address) {
  const void *start = managed.count && is_in_device_span(address)
                          ? pointer_to(allocation_at(address).address)
                          : NULL;
  return map_get(&managed, &start, sizeof start);
}

void reset_memory(void) {
  registered.count = 0;
}

void *reserve_memory(size_t size, bool is_on_host) {
  MemoryRecord wanted = {0, size, is_on_host};
  void *pointer = size ? pointer_to(ask(SIM_ALLOCATE, 0, &wanted, sizeof wanted).number) : NULL;
  if (managed.count)
    mark_managed(pointer, false);
  if (is_on_host && pointer) {
    watch_host_memory((MemoryRange){(uintptr_t)pointer, size});
    run_in_background();
  }
  return pointer;
}

static cudaError_t allocate(void **pointer, size_t size, bool is_on_host) {
  enter();
  *pointer = reserve_memory(size, is_on_host);
  return leave(*pointer || !size ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
  return allocate(pointer, size, false);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  return allocate(pointer, *pitch * height, false);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *box, struct cudaExtent extent) {
  *box = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
  return cudaMallocPitch(&box->ptr, &box->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
  return allocate(pointer, size, true);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  (void)flags;
  return allocate(pointer, size, true);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
  cudaError_t status = cudaHostAlloc(pointer, size, flags);
  enter();
  if (*pointer)
    note_managed(*pointer);
  return leave(status);
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
  (void)flags;
  *on_device = on_host;
  return LOCKED(allocation_at(on_host).is_on_host ? cudaSuccess : cudaErrorInvalidValue);
}

// A graph may be launched again, so it keeps what it allocated while it was captured.
static cudaError_t release(void *pointer, bool is_pinned) {
  if (!pointer)
    return cudaSuccess;
  tell((HostStep){
      .deed = DEED_RELEASE, .stack = current_stack(), .written.address = (uintptr_t)pointer});
  bool is_freed = is_pinned == (allocation_at(pointer).is_on_host && !is_managed(pointer)) &&
                  !finish_tasks() &&
                  (belongs_to_graph(pointer) || ask(SIM_FREE, (uintptr_t)pointer, NULL, 0).number);
  return is_freed ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaFree(void *pointer) {
  return LOCKED(release(pointer, false));
}

cudaError_t cudaFreeHost(void *pointer) {
  return LOCKED(release(pointer, true));
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  (void)flags;
  enter();
  MemoryRecord range = {(uintptr_t)pointer, size, true};
  if (!pointer || !size || is_in_device_span(pointer))
    return leave(cudaErrorInvalidValue);
  EACH (other, registered)
    if (other->address < range.address + size && range.address < other->address + other->size)
      return leave(cudaErrorHostMemoryAlreadyRegistered);
  PUSH(&arena, registered, range);
  ask(SIM_REGISTER, 0, &range, sizeof range);
  watch_host_memory((MemoryRange){range.address, size});
  run_in_background();
  return leave(cudaSuccess);
}

cudaError_t cudaHostUnregister(void *pointer) {
  enter();
  await_device();
  EACH (range, registered) {
    if (range->address != (uintptr_t)pointer)
      continue;
    *range = registered.items[--registered.count];
    ask(SIM_UNREGISTER, (uintptr_t)pointer, NULL, 0);
    return leave(cudaSuccess);
  }
  return leave(cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                     const void *pointer) {
  enter();
  MemoryRecord record = allocation_at(pointer);
  *attributes = (struct cudaPointerAttributes){
      .type = !record.size          ? cudaMemoryTypeUnregistered
              : is_managed(pointer) ? cudaMemoryTypeManaged
              : record.is_on_host   ? cudaMemoryTypeHost
                                    : cudaMemoryTypeDevice,
      .devicePointer = record.size ? (void *)pointer : NULL,
      .hostPointer = record.size && !record.is_on_host ? NULL : (void *)pointer};
  return leave(cudaSuccess);
}
