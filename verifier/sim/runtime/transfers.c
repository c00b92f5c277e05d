// Copies and fills. The host can reach all memory here, so the kind of a copy is idle.
#include "verifier/sim/runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

static size_t span_of(TransferSide side, struct cudaExtent extent) {
  return (extent.depth - 1) * side.layer_pitch + (extent.height - 1) * side.pitch + extent.width;
}

static bool is_sound(TransferSide side, struct cudaExtent extent) {
  MemoryRecord record = allocation_at(side.start);
  return is_in_device_span(side.start)
             ? record.size &&
                   span_of(side, extent) <= record.address + record.size - (uintptr_t)side.start
             : side.start != NULL;
}

static bool is_on_device(const void *address) {
  MemoryRecord record = allocation_at(address);
  return record.size && !record.is_on_host;
}

static MemoryRange range_of(TransferSide side, struct cudaExtent extent) {
  return (MemoryRange){(uintptr_t)side.start, side.start ? span_of(side, extent) : 0};
}

static bool is_pageable(const void *address) {
  return address && !is_in_device_span(address) && !allocation_at(address).size;
}

// Of layers with gaps between them, only the first.
static MemoryRows rows_of(TransferSide side, struct cudaExtent extent) {
  if (!side.start || is_pageable(side.start))
    return (MemoryRows){0};
  size_t layers = side.layer_pitch == side.pitch * extent.height ? extent.depth : 1;
  return (MemoryRows){(uintptr_t)side.start, extent.width,
                      side.pitch > extent.width ? side.pitch : extent.width,
                      extent.height * layers};
}

cudaError_t prepare_transfer(TaskTransfer transfer, Task *task) {
  if (!transfer.extent.width || !transfer.extent.height || !transfer.extent.depth)
    return cudaSuccess;
  struct cudaExtent extent = transfer.extent;
  if (!transfer.pattern_size && extent.height > 1 &&
      (extent.width > transfer.to.pitch || extent.width > transfer.from.pitch))
    return cudaErrorInvalidPitchValue;
  *task = (Task){
      transfer.pattern_size ? TASK_FILL : TASK_COPY, .transfer = transfer,
      .record = {.tells_host = !is_on_device(transfer.to.start),
                 .transfer = {range_of(transfer.to, extent), range_of(transfer.from, extent)}}};
  task->step = (HostStep){.deed = transfer.pattern_size ? DEED_FILL : DEED_COPY,
                          .written = rows_of(transfer.to, extent),
                          .read = rows_of(transfer.from, extent),
                          .is_to_host = task->record.tells_host};
  bool has_source = transfer.pattern_size ? is_in_device_span(transfer.to.start)
                                          : is_sound(transfer.from, transfer.extent);
  return has_source && is_sound(transfer.to, transfer.extent) ? cudaSuccess : cudaErrorInvalidValue;
}

void perform_transfer(const TaskTransfer *transfer) {
  TransferSide to = transfer->to, from = transfer->from;
  struct cudaExtent extent = transfer->extent;
  for (size_t i = 0; i < extent.depth * extent.height; i++) {
    size_t layer = i / extent.height, row = i % extent.height;
    char *bytes = to.start + layer * to.layer_pitch + row * to.pitch;
    if (!transfer->pattern_size)
      memmove(bytes, from.start + layer * from.layer_pitch + row * from.pitch, extent.width);
    else if (transfer->pattern_size == 1)
      memset(bytes, (uint8_t)transfer->pattern, extent.width);
    else
      for (size_t at = 0; at < extent.width; at += transfer->pattern_size)
        memcpy(bytes + at, &transfer->pattern, transfer->pattern_size);
  }
  if (transfer->owns_source)
    free(from.start);
}

TaskTransfer copy_of_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                          size_t width, size_t height) {
  return (TaskTransfer){
      {to, .pitch = to_pitch}, {(char *)from, .pitch = from_pitch}, .extent = {width, height, 1}};
}

static TransferSide side_at(struct cudaPitchedPtr whole, struct cudaPos place) {
  return (TransferSide){(char *)whole.ptr + (place.z * whole.ysize + place.y) * whole.pitch +
                            place.x,
                        whole.pitch, whole.pitch * whole.ysize};
}

// In an array, and in the extent if there is one, widths count elements.
TaskTransfer copy_of_box(const struct cudaMemcpy3DParms *given) {
  struct cudaMemcpy3DParms copy = *given;
  if (copy.dstArray) {
    copy.dstPtr = box_of_array(copy.dstArray);
    copy.dstPos.x *= element_size_of(copy.dstArray);
  }
  if (copy.srcArray) {
    copy.srcPtr = box_of_array(copy.srcArray);
    copy.srcPos.x *= element_size_of(copy.srcArray);
  }
  if (copy.dstArray || copy.srcArray)
    copy.extent.width *= element_size_of(copy.dstArray ? copy.dstArray : copy.srcArray);
  return (TaskTransfer){side_at(copy.dstPtr, copy.dstPos), side_at(copy.srcPtr, copy.srcPos),
                        .extent = copy.extent};
}

static TaskTransfer fill_of_box(struct cudaPitchedPtr to, int value, struct cudaExtent extent) {
  return (TaskTransfer){side_at(to, (struct cudaPos){0}), .extent = extent,
                        .pattern = (uint32_t)value, .pattern_size = 1};
}

static bool is_on_host(const void *address) {
  return !is_on_device(address) && !is_managed(address);
}

// When the host waits follows the runtime's "API synchronization behavior".
cudaError_t issue_transfer(TaskTransfer transfer, cudaStream_t stream, bool is_async) {
  enter();
  Task task = {0};
  cudaError_t status = prepare_transfer(transfer, &task);
  if (status || task.kind == TASK_JOIN)
    return leave(status);
  const char *to = transfer.to.start, *from = transfer.from.start;
  bool is_captured = stream_of(stream)->capture;
  bool waits = is_async ? is_pageable(to) || (from && is_on_host(to) && is_on_host(from))
                        : !is_on_device(to) || (from && !is_on_device(from));
  if (!waits && !is_captured && is_pageable(from)) {
    size_t size = span_of(transfer.from, transfer.extent);
    task.transfer.from.start = memcpy(zeroed(size), from, size);
    task.transfer.owns_source = true;
  }
  // From pageable memory, a blocking copy returns once its source is staged.
  bool is_staged = is_pageable(from) && is_on_device(to);
  OrderRecord wait = order_for(HOST_AWAITS_STREAM, stream_of(stream), NULL);
  if (waits && !is_captured && is_staged)
    tell_order(wait);
  Task *queued = enqueue(stream, task);
  if (waits && !is_captured && !is_staged)
    tell_order(wait);
  return leave(waits && !is_captured ? await_task(queued) : cudaSuccess);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy) {
  return issue_transfer(copy_of_box(copy), NULL, false);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream) {
  return issue_transfer(copy_of_box(copy), stream, true);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind) {
  (void)kind;
  return issue_transfer(copy_of_rows(to, to_pitch, from, from_pitch, width, height), NULL, false);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  (void)kind;
  return issue_transfer(copy_of_rows(to, to_pitch, from, from_pitch, width, height), stream, true);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                           size_t size) {
  enter();
  Task task = {0};
  cudaError_t status = to_device | from_device
                           ? cudaErrorInvalidDevice
                           : prepare_transfer(copy_of_rows(to, size, from, size, size, 1), &task);
  if (!status)
    enqueue_between_all(task);
  return leave(status);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream) {
  cudaError_t status = check_device(to_device | from_device);
  return status ? status : cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream);
}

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

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int value, struct cudaExtent extent) {
  return issue_transfer(fill_of_box(to, value, extent), NULL, false);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                              cudaStream_t stream) {
  return issue_transfer(fill_of_box(to, value, extent), stream, true);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset3D((struct cudaPitchedPtr){to, pitch, width, height}, value,
                      (struct cudaExtent){width, height, 1});
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return cudaMemset3DAsync((struct cudaPitchedPtr){to, pitch, width, height}, value,
                           (struct cudaExtent){width, height, 1}, stream);
}

cudaError_t cudaMemset(void *to, int value, size_t size) {
  return cudaMemset2D(to, size, value, size, 1);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
  return cudaMemset2DAsync(to, size, value, size, 1, stream);
}
