// Allocations, copies and fills. The host can reach all memory here, so the kind of a copy is idle.
#include "verifier/sim/runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

enum { PITCH_ALIGNMENT = 512 };

static MemoryRecord allocation_at(const void *address) {
  return is_in_device_span(address)
             ? *(const MemoryRecord *)ask(SIM_FIND, (uintptr_t)address, NULL, 0).body
             : (MemoryRecord){0};
}

static cudaError_t allocate(void **pointer, size_t size, bool is_on_host) {
  enter();
  *pointer = size ? pointer_to(ask(SIM_ALLOCATE, 0, &(MemoryRecord){0, size, is_on_host},
                                   sizeof(MemoryRecord))
                                   .number)
                  : NULL;
  if (is_on_host)
    run_in_background();
  return leave(*pointer || !size ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
  return allocate(pointer, size, false);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
  (void)stream;
  return allocate(pointer, size, false);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  return allocate(pointer, *pitch * height, false);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
  return allocate(pointer, size, true);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  (void)flags;
  return allocate(pointer, size, true);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
  return cudaHostAlloc(pointer, size, flags);
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
  (void)flags;
  *on_device = on_host;
  return LOCKED(allocation_at(on_host).is_on_host ? cudaSuccess : cudaErrorInvalidValue);
}

static cudaError_t release(void *pointer) {
  return !pointer || (!await_device() && ask(SIM_FREE, (uintptr_t)pointer, NULL, 0).number)
             ? cudaSuccess
             : cudaErrorInvalidValue;
}

cudaError_t cudaFree(void *pointer) {
  return LOCKED(release(pointer));
}

cudaError_t cudaFreeHost(void *pointer) {
  return cudaFree(pointer);
}

static void release_in_turn(void *pointer) {
  enter();
  ask(SIM_FREE, (uintptr_t)pointer, NULL, 0);
  leave(cudaSuccess);
}

// A graph may be launched again, so it keeps what it allocated while it was captured.
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
  enter();
  if (!stream_of(stream)->capture)
    enqueue(stream, (Task){TASK_CALL, .function = release_in_turn, .data = pointer});
  return leave(cudaSuccess);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                     const void *pointer) {
  enter();
  MemoryRecord record = allocation_at(pointer);
  *attributes = (struct cudaPointerAttributes){
      .type = !record.size        ? cudaMemoryTypeUnregistered
              : record.is_on_host ? cudaMemoryTypeHost
                                  : cudaMemoryTypeDevice,
      .devicePointer = record.size ? (void *)pointer : NULL,
      .hostPointer = record.size && !record.is_on_host ? NULL : (void *)pointer};
  return leave(cudaSuccess);
}

static bool is_sound(const char *start, size_t pitch, const Transfer *rows) {
  MemoryRecord record = allocation_at(start);
  size_t size = (rows->height - 1) * pitch + rows->width;
  return is_in_device_span(start)
             ? record.size && size <= record.address + record.size - (uintptr_t)start
             : start != NULL;
}

cudaError_t prepare_transfer(TaskKind kind, Transfer transfer, Task *task) {
  if (!transfer.width || !transfer.height)
    return cudaSuccess;
  *task = (Task){kind, .transfer = transfer};
  bool has_source = kind == TASK_COPY ? is_sound(transfer.from, transfer.from_pitch, &transfer)
                                      : is_in_device_span(transfer.to);
  return has_source && is_sound(transfer.to, transfer.to_pitch, &transfer) ? cudaSuccess
                                                                           : cudaErrorInvalidValue;
}

static bool is_on_device(const void *address) {
  MemoryRecord record = allocation_at(address);
  return record.size && !record.is_on_host;
}

// When the host waits follows the runtime's "API synchronization behavior".
static cudaError_t transfer(TaskKind kind, Transfer rows, cudaStream_t stream, bool is_async) {
  enter();
  Task task = {0};
  cudaError_t status = prepare_transfer(kind, rows, &task);
  if (status || task.kind == TASK_JOIN)
    return leave(status);
  bool is_captured = stream_of(stream)->capture;
  bool waits = is_async ? !is_in_device_span(rows.to)
                        : !is_on_device(rows.to) || (rows.from && !is_on_device(rows.from));
  if (!waits && !is_captured && rows.from && !is_in_device_span(rows.from)) {
    size_t size = (rows.height - 1) * rows.from_pitch + rows.width;
    task.transfer.from = memcpy(zeroed(size), rows.from, size);
    task.transfer.owns_source = true;
  }
  Task *queued = enqueue(stream, task);
  return leave(waits && !is_captured ? await_task(queued) : cudaSuccess);
}

// NOLINTBEGIN(misc-unused-parameters): the kind of each copy.
#pragma GCC diagnostic ignored "-Wunused-parameter"
cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  return transfer(TASK_COPY, (Transfer){to, from, .width = size, .height = 1}, NULL, false);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return transfer(TASK_COPY, (Transfer){to, from, .width = size, .height = 1}, stream, true);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind) {
  return transfer(TASK_COPY, (Transfer){to, from, to_pitch, from_pitch, width, .height = height},
                  NULL, false);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return transfer(TASK_COPY, (Transfer){to, from, to_pitch, from_pitch, width, .height = height},
                  stream, true);
}
// NOLINTEND(misc-unused-parameters)

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
  void *to = NULL;
  cudaError_t status = cudaGetSymbolAddress(&to, symbol);
  return status ? status : cudaMemcpy((char *)to + offset, from, size, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *to = NULL;
  cudaError_t status = cudaGetSymbolAddress(&to, symbol);
  return status ? status : cudaMemcpyAsync((char *)to + offset, from, size, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind) {
  void *from = NULL;
  cudaError_t status = cudaGetSymbolAddress(&from, symbol);
  return status ? status : cudaMemcpy(to, (char *)from + offset, size, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *from = NULL;
  cudaError_t status = cudaGetSymbolAddress(&from, symbol);
  return status ? status : cudaMemcpyAsync(to, (char *)from + offset, size, kind, stream);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
  return transfer(TASK_FILL,
                  (Transfer){to, NULL, pitch, 1, width, height, .pattern = (uint32_t)value}, NULL,
                  false);
}

cudaError_t cudaMemset(void *to, int value, size_t size) {
  return cudaMemset2D(to, 0, value, size, 1);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
  return transfer(TASK_FILL, (Transfer){to, NULL, 0, 1, size, 1, .pattern = (uint32_t)value},
                  stream, true);
}
