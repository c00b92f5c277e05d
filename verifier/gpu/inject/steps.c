// Tells the runner's timeline of copies, fills, and memory from pools, with what each waits for by
// the driver's "API synchronization behavior".
#include "verifier/gpu/inject/inject.h"

#include <string.h>

typedef enum { IS_PAGEABLE, IS_PINNED, IS_ON_DEVICE } Residence;

void send_stack(const char *text) {
  send_text(runner.socket, MESSAGE_STACK, 0, text);
}

void send_step(const HostStep *step) {
  send_message(runner.socket, (Message){MESSAGE_STEP, 0, (const char *)step, sizeof *step});
}

void tell(HostStep step) {
  pthread_mutex_lock(&runner.lock);
  watch_this_thread(true);
  step.stack = step.deed ? name_stack() : 0;
  tell_step(step);
  pthread_mutex_unlock(&runner.lock);
}

static Residence residence_of(CUdeviceptr address) {
  unsigned type = 0, is_managed = 0;
  CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                  CU_POINTER_ATTRIBUTE_IS_MANAGED};
  cuPointerGetAttributes(COUNT_OF(wanted), wanted, (void *[]){&type, &is_managed}, address);
  return type == CU_MEMORYTYPE_HOST || is_managed ? IS_PINNED : type ? IS_ON_DEVICE : IS_PAGEABLE;
}

// False if it is captured, and so does not run.
static bool find_order(DriverCall call, CUstream stream, OrderRecord *order) {
  if (!stream && strstr(call->functionName, "_ptds"))
    stream = CU_STREAM_PER_THREAD;
  stream = stream_meant(call, stream);
  return !is_capturing(stream) && name_stream(stream, order);
}

static void tell_transfer(DriverCall call, HostStep step, CUstream stream) {
  if (!find_order(call, stream, &step.order))
    return;
  bool is_copy = step.deed == DEED_COPY, is_async = strstr(call->functionName, "Async");
  Residence to = residence_of(step.written.address),
            from = is_copy ? residence_of(step.read.address) : IS_ON_DEVICE;
  bool waits = is_async ? to == IS_PAGEABLE || (to != IS_ON_DEVICE && from != IS_ON_DEVICE)
                        : to != IS_ON_DEVICE || from != IS_ON_DEVICE;
  bool is_staged = from == IS_PAGEABLE && to == IS_ON_DEVICE;
  step.written = to == IS_PAGEABLE ? (MemoryRows){0} : step.written;
  step.read = from == IS_PAGEABLE ? (MemoryRows){0} : step.read;
  step.is_to_host = to != IS_ON_DEVICE;
  HostStep wait = {.order = step.order};
  wait.order.kind = HOST_AWAITS_STREAM;
  if (waits && is_staged)
    tell(wait);
  tell(step);
  if (waits && !is_staged)
    tell(wait);
}

static CUstream stream_if_async(DriverCall call, const CUstream *stream) {
  return strstr(call->functionName, "Async") ? *stream : NULL;
}

static void after_copy(DriverCall call) {
  const cuMemcpyAsync_params *p = call->functionParams;
  tell_transfer(call,
                (HostStep){.deed = DEED_COPY,
                           .written = one_row((MemoryRange){p->dst, p->ByteCount}),
                           .read = one_row((MemoryRange){p->src, p->ByteCount})},
                stream_if_async(call, &p->hStream));
}

// An array has no address, so its side is left out.
static MemoryRows rows_of(CUmemorytype type, const void *host, CUdeviceptr device, size_t offset,
                          MemoryRows shape) {
  shape.address = type == CU_MEMORYTYPE_HOST ? (uintptr_t)host + offset : device + offset;
  shape.pitch = shape.pitch > shape.width ? shape.pitch : shape.width;
  return type == CU_MEMORYTYPE_ARRAY ? (MemoryRows){0} : shape;
}

static void after_copy_of_rows(DriverCall call) {
  const cuMemcpy2DAsync_v2_params *p = call->functionParams;
  const CUDA_MEMCPY2D *copy = p->pCopy;
  tell_transfer(
      call,
      (HostStep){
          .deed = DEED_COPY,
          .written = rows_of(copy->dstMemoryType, copy->dstHost, copy->dstDevice,
                             copy->dstY * copy->dstPitch + copy->dstXInBytes,
                             (MemoryRows){0, copy->WidthInBytes, copy->dstPitch, copy->Height}),
          .read = rows_of(copy->srcMemoryType, copy->srcHost, copy->srcDevice,
                          copy->srcY * copy->srcPitch + copy->srcXInBytes,
                          (MemoryRows){0, copy->WidthInBytes, copy->srcPitch, copy->Height})},
      stream_if_async(call, &p->hStream));
}

static void after_fill(DriverCall call) {
  const cuMemsetD32Async_params *p = call->functionParams;
  tell_transfer(
      call,
      (HostStep){.deed = DEED_FILL,
                 .written = one_row((MemoryRange){p->dstDevice, p->N * fill_width(call)})},
      stream_if_async(call, &p->hStream));
}

static void tell_in_stream(DriverCall call, StepDeed deed, MemoryRange range, CUstream stream) {
  HostStep step = {.deed = deed, .written = one_row(range)};
  if (find_order(call, stream, &step.order))
    tell(step);
}

static void after_allocation(DriverCall call) {
  const cuMemAllocAsync_params *p = call->functionParams;
  tell_in_stream(call, DEED_ALLOCATION, (MemoryRange){*p->dptr, p->bytesize},
                 strstr(call->functionName, "Pool")
                     ? PARAMETERS(call, cuMemAllocFromPoolAsync)->hStream
                     : p->hStream);
}

static void after_free(DriverCall call) {
  const cuMemFreeAsync_params *p = call->functionParams;
  tell_in_stream(call, DEED_FREE, (MemoryRange){p->dptr, 0}, p->hStream);
}

static void after_release(DriverCall call) {
  tell((HostStep){.deed = DEED_RELEASE, .written.address = PARAMETERS(call, cuMemFree_v2)->dptr});
}

Handler step_handler_for(const char *function) {
  static const NamedHandler handlers[] = {
      {"cuMemcpy?(Async|[HD]to[HD]?(Async)_v2)?(_pt@(sz|ds))", after_copy},
      {"cuMemcpy2D?(Async|Unaligned)_v2?(_pt@(sz|ds))", after_copy_of_rows},
      {"cuMemsetD@(8|16|32)@(Async|_v2)?(_pt@(sz|ds))", after_fill},
      {"cuMemAlloc?(FromPool)Async?(_ptsz)", after_allocation},
      {"cuMemFreeAsync?(_ptsz)", after_free},
      {"cuMemFree_v2", after_release},
  };
  return first_handler_for(function, handlers, COUNT_OF(handlers));
}
