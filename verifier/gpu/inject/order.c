// Tells the runner of each call that orders launches, and of each allocation. A call whose effect
// on order is not read here is taken to put all that came before it ahead of all that comes after.
#include "verifier/gpu/inject/inject.h"

#include <fnmatch.h>

bool name_stream(CUstream stream, OrderRecord *record) {
  unsigned long long id = 0;
  unsigned flags = 0;
  if (cuStreamGetId(stream, &id) || cuStreamGetFlags(stream, &flags))
    return false;
  record->stream = id;
  record->stream_kind = !stream || stream == CU_STREAM_LEGACY ? STREAM_LEGACY
                        : flags & CU_STREAM_NON_BLOCKING      ? STREAM_NON_BLOCKING
                                                              : STREAM_BLOCKING;
  return true;
}

static void send_record(MessageKind kind, const void *record, size_t size) {
  pthread_mutex_lock(&runner.lock);
  send_message(runner.socket, (Message){kind, 0, record, size});
  pthread_mutex_unlock(&runner.lock);
}

static void send_order(OrderRecord record) {
  send_record(MESSAGE_ORDER, &record, sizeof record);
  if (!is_step_told)
    tell((HostStep){.order = record});
}

static void send_memory(MemoryRecord record) {
  send_record(MESSAGE_MEMORY, &record, sizeof record);
  if (record.is_on_host)
    watch_host_memory((MemoryRange){record.address, record.size});
}

static void tell_of_stream(DriverCall call, OrderKind kind, CUstream stream, CUevent event) {
  OrderRecord record = {.kind = kind, .event = (uintptr_t)event};
  stream = stream_meant(call, stream);
  if (!is_capturing(stream) && name_stream(stream, &record))
    send_order(record);
}

// What the host has learned, it may pass on through a flag in its own memory.
static void tell_of_host(OrderRecord record) {
  send_order(record);
  tell_of_transfer((TransferRecord){.written = HOST_MEMORY});
}

void await_all(void) {
  if (runner.logs)
    tell_of_host((OrderRecord){.kind = HOST_AWAITS_ALL});
}

void record_event(DriverCall call, CUstream stream, CUevent event) {
  tell_of_stream(call, STREAM_RECORDS_EVENT, stream, event);
}

// cuEventRecordWithFlags begins with the same two parameters.
static void after_event_record(DriverCall call) {
  const cuEventRecord_params *p = call->functionParams;
  record_event(call, p->hStream, p->hEvent);
}

// Another process may record it, after a wait for any launch of ours.
static atomic_bool has_foreign_event;

static void after_foreign_event(DriverCall call) {
  (void)call;
  has_foreign_event = true;
}

static void after_stream_wait(DriverCall call) {
  const cuStreamWaitEvent_params *p = call->functionParams;
  if (has_foreign_event)
    await_all();
  tell_of_stream(call, STREAM_AWAITS_EVENT, p->hStream, p->hEvent);
}

// These all begin with their stream. A host function tells the host how far the stream has come.
static void after_stream_is_done(DriverCall call) {
  tell_of_stream(call, HOST_AWAITS_STREAM, PARAMETERS(call, cuStreamSynchronize)->hStream, NULL);
  tell_of_transfer((TransferRecord){.written = HOST_MEMORY});
}

static void after_event_is_done(DriverCall call) {
  tell_of_host((OrderRecord){.kind = has_foreign_event ? HOST_AWAITS_ALL : HOST_AWAITS_EVENT,
                             .event = (uintptr_t)PARAMETERS(call, cuEventSynchronize)->hEvent});
}

// A copy to pageable memory returns only when it is done.
static void after_copy_to_host(DriverCall call) {
  tell_of_stream(call, HOST_AWAITS_STREAM, PARAMETERS(call, cuMemcpyAsync)->hStream, NULL);
  tell_of_transfer((TransferRecord){.written = HOST_MEMORY});
}

static void after_anything_else(DriverCall call) {
  (void)call;
  await_all();
}

// Every allocator begins with the place for the address, and the size.
static void tell_of_memory(DriverCall call, bool is_on_host) {
  const cuMemAlloc_v2_params *p = call->functionParams;
  send_memory((MemoryRecord){*p->dptr, p->bytesize, is_on_host});
}

static void after_device_allocation(DriverCall call) {
  tell_of_memory(call, false);
}

static void after_host_allocation(DriverCall call) {
  tell_of_memory(call, true);
}

// A pool may hand out what another stream has freed, and then orders the two itself.
static void after_pool_allocation(DriverCall call) {
  tell_of_memory(call, false);
  after_anything_else(call);
}

static void after_registration(DriverCall call) {
  const cuMemHostRegister_v2_params *p = call->functionParams;
  send_memory((MemoryRecord){(uintptr_t)p->p, p->bytesize, true});
}

static void after_managed_variable(DriverCall call) {
  const cuLibraryGetManaged_params *p = call->functionParams;
  if (p->dptr && p->bytes)
    send_memory((MemoryRecord){*p->dptr, *p->bytes, true});
}

Handler first_handler_for(const char *function, const NamedHandler *handlers, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!fnmatch(handlers[i].pattern, function, FNM_EXTMATCH))
      return handlers[i].on_success;
  return NULL;
}

Handler order_handler_for(const char *function) {
  // The first match counts. Launches and the plain copies and fills go through begin_logged_work().
  static const NamedHandler handlers[] = {
      {"cuEventRecord*", after_event_record},
      {"cuStreamWaitEvent*", after_stream_wait},
      {"cu@(StreamSynchronize|StreamQuery|StreamAddCallback|LaunchHostFunc)*",
       after_stream_is_done},
      {"cuEvent@(Synchronize|Query)", after_event_is_done},
      {"cuMemcpy@(Async|DtoHAsync_v2)?(_ptsz)", after_copy_to_host},
      {"cuMem@(cpy[HD]toDAsync_v2|setD@(8|16|32)Async)?(_ptsz)", NULL},
      {"cuIpcOpenEventHandle", after_foreign_event},
      {"cuLibraryGetManaged", after_managed_variable},
      {"cuMemAlloc_v2", after_device_allocation},
      {"cuMem@(HostAlloc|AllocHost_v2|AllocManaged)", after_host_allocation},
      {"cuMemAlloc?(FromPool)Async*", after_pool_allocation},
      {"cuMemHostRegister*", after_registration},
      {"cu@(*Synchronize|Memcpy|Memset|MemFree|MemUnmap|MemPrefetch|MemHostUnregister|"
       "StreamWaitValue|StreamWriteValue|StreamBatchMemOp|GraphUpload|Graphics@(Map|Unmap)|"
       "*Async|*Ctx@(Wait|Record)Event|EventElapsedTime|CtxDestroy|"
       "DevicePrimaryCtxReset)*",
       after_anything_else},
  };
  return first_handler_for(function, handlers, COUNT_OF(handlers));
}
