// Streams, events and capture. common/order/streams.c says which tasks each new one follows.
#include "common/order/streams.h"
#include "verifier/sim/runtime/runtime.h"

#include <stdint.h>

typedef struct CUevent_st {
  TaskStream place; // Where the stream stood when it was recorded.
  unsigned flags;
} Marker;

static StreamOrder order;
static TaskStream legacy;
static VEC(TaskStream *) streams;

_Thread_local bool is_default_per_thread;

static TaskStream *new_stream(unsigned flags) {
  TaskStream *stream = NEW(&arena, TaskStream);
  stream->flags = flags;
  PUSH(&arena, streams, stream);
  return stream;
}

TaskStream *stream_of(cudaStream_t handle) {
  static _Thread_local TaskStream *own;
  if (handle ? (uintptr_t)handle == 2 : is_default_per_thread) // 2 is cudaStreamPerThread.
    return own = own ? own : new_stream(cudaStreamDefault);
  return (uintptr_t)handle > 2 ? handle : &legacy;
}

static void follow(Task *task, Task *earlier) {
  if (earlier)
    PUSH(&arena, task->after, earlier);
}

static void follow_all(Task *task) {
  EACH (serial, order.latest)
    follow(task, task_numbered(*serial));
}

OrderRecord order_for(OrderKind kind, const TaskStream *stream, const void *event) {
  return (OrderRecord){kind,
                       stream == &legacy                       ? STREAM_LEGACY
                       : stream->flags & cudaStreamNonBlocking ? STREAM_NON_BLOCKING
                                                               : STREAM_BLOCKING,
                       (uintptr_t)stream, .event = (uintptr_t)event};
}

static Task *submit_in_order(TaskStream *stream, Task task, OrderKind kind, const Marker *event) {
  OrderRecord record = order_for(kind, stream, event);
  record.serial = make_room_for_task();
  task.step.stack = task.step.deed ? current_stack() : 0;
  tell_task(&task, record);
  Prerequisites earlier = follow_order(&arena, &order, &record);
  const Task *previous = task_numbered(earlier.previous);
  if (task.record.record.starts_early && previous && previous->kind == TASK_KERNEL) {
    task.record.predecessor = earlier.previous;
    follow(&task, task_numbered(previous->record.predecessor));
  }
  EACH (serial, earlier.launches)
    if (*serial != task.record.predecessor)
      follow(&task, task_numbered(*serial));
  return stream->last = submit(task);
}

// The legacy stream would wait for a blocking stream, which cannot be captured.
static bool breaks_a_capture(void) {
  bool is_broken = false;
  EACH (stream, streams)
    if ((*stream)->capture && !((*stream)->flags & cudaStreamNonBlocking))
      is_broken = (*stream)->capture->is_invalid = true;
  if (is_broken)
    refuse_call(cudaErrorStreamCaptureImplicit);
  return is_broken;
}

static Task *add_to_stream(cudaStream_t handle, Task task, OrderKind kind, const Marker *event) {
  TaskStream *stream = stream_of(handle);
  if (stream->capture) {
    if (task.record.record.starts_early)
      note_unmodelled(EARLY_LAUNCHES);
    task.record.record.starts_early = false;
    EACH (node, stream->captured)
      follow(&task, *node);
    follow(&task, kind == STREAM_AWAITS_EVENT ? event->place.last : NULL);
    Task *node = add_node(stream->capture, task);
    stream->captured.count = 0;
    PUSH(&arena, stream->captured, node);
    return node;
  }
  if (stream == &legacy && breaks_a_capture())
    task = (Task){.kind = TASK_JOIN};
  return submit_in_order(stream, task, kind, event);
}

Task *enqueue(cudaStream_t handle, Task task) {
  return add_to_stream(handle, task, STREAM_GETS_WORK, NULL);
}

void enqueue_between_all(Task task) {
  follow_all(&task);
  tell_order((OrderRecord){.kind = HOST_AWAITS_ALL});
  Task *queued = enqueue(cudaStreamLegacy, task);
  tell_order((OrderRecord){.kind = HOST_AWAITS_ALL});
  follow_order(&arena, &order, &(OrderRecord){.kind = HOST_AWAITS_ALL});
  EACH (stream, streams)
    (*stream)->last = queued;
}

void reset_streams(void) {
  order = (StreamOrder){0};
  legacy.last = NULL;
  EACH (stream, streams)
    **stream = (TaskStream){.flags = (*stream)->flags};
}

// Their work changes nothing here, but has its place in the stream.
static cudaError_t pass_through(cudaStream_t stream) {
  enter();
  enqueue(stream, (Task){.kind = TASK_JOIN});
  return leave(cudaSuccess);
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void *memory, size_t size, struct cudaMemLocation place,
                                 unsigned flags, cudaStream_t stream) {
  (void)flags;
#else
cudaError_t cudaMemPrefetchAsync(const void *memory, size_t size, int place, cudaStream_t stream) {
#endif
  (void)memory, (void)size, (void)place;
  return pass_through(stream);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *memory, size_t size,
                                     unsigned flags) {
  (void)memory, (void)size, (void)flags;
  return pass_through(stream);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t instance, cudaStream_t stream) {
  (void)instance;
  return pass_through(stream);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                   const cudaStreamAttrValue *value) {
  (void)stream;
  enter();
  apply_attribute(id, value, &(KernelRecord){0});
  return leave(cudaSuccess);
}

cudaError_t await_device(void) {
  tell_order((OrderRecord){.kind = HOST_AWAITS_ALL});
  return finish_tasks();
}

cudaError_t finish_tasks(void) {
  Task all = {TASK_JOIN, .record.follows_all = true};
  follow_all(&all);
  return await_task(submit(all));
}

cudaError_t cudaDeviceSynchronize(void) {
  return LOCKED(await_device());
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  enter();
  *stream = new_stream(flags);
  return leave(cudaSuccess);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  (void)priority;
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  enter();
  *flags = stream_of(stream)->flags;
  return leave(cudaSuccess);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  (void)stream;
  return cudaDeviceGetStreamPriorityRange(priority, NULL);
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
  enter();
  *id = (uintptr_t)stream_of(stream);
  return leave(cudaSuccess);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  enter();
  for (size_t i = 0; i < streams.count; i++) {
    if (streams.items[i] != stream)
      continue;
    streams.items[i] = streams.items[--streams.count];
    return leave(cudaSuccess);
  }
  return leave(cudaErrorInvalidResourceHandle);
}

// The legacy stream is idle only when the blocking ones are. A query may be repeated for a long
// time, so it does not add a task for each.
static cudaError_t look_at_stream(cudaStream_t handle, cudaError_t (*look)(Task *)) {
  TaskStream *stream = stream_of(handle);
  if (stream->capture)
    return cudaErrorStreamCaptureUnsupported;
  if (look == await_task)
    tell_order(order_for(HOST_AWAITS_STREAM, stream, NULL));
  cudaError_t status = look(stream->last);
  if (!status && stream == &legacy)
    status = look(enqueue(handle, (Task){.kind = TASK_JOIN}));
  if (!status && look != await_task)
    tell_order(order_for(HOST_AWAITS_STREAM, stream, NULL));
  return status;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return LOCKED(look_at_stream(stream, await_task));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return LOCKED(look_at_stream(stream, query_task));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  enter();
  run_in_background();
  enqueue(stream, (Task){TASK_CALL, .function = function, .data = data});
  return leave(cudaSuccess);
}

typedef struct {
  cudaStream_t stream;
  cudaStreamCallback_t function;
  void *data;
} Callback;

static void call_back(void *data) {
  const Callback *callback = data;
  callback->function(callback->stream, cudaSuccess, callback->data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data,
                                  unsigned flags) {
  (void)flags;
  enter();
  Callback *callback = NEW(&arena, Callback);
  *callback = (Callback){stream, function, data};
  leave(cudaSuccess);
  return cudaLaunchHostFunc(stream, call_back, callback);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  enter();
  *event = NEW(&arena, Marker);
  (*event)->flags = flags;
  return leave(cudaSuccess);
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return LOCKED(event ? cudaSuccess : cudaErrorInvalidResourceHandle);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  enter();
  event->place = (TaskStream){
      .last = add_to_stream(stream, (Task){.kind = TASK_JOIN}, STREAM_RECORDS_EVENT, event),
      .capture = stream_of(stream)->capture};
  return leave(cudaSuccess);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  if (flags) {
    enter();
    lack("external events");
  }
  return cudaEventRecord(event, stream);
}

// An event of a capture draws the stream into that capture.
cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  enter();
  TaskStream *stream = stream_of(handle);
  if (flags)
    lack("external events");
  if (event->place.capture && event->place.capture->has_ended)
    return leave(cudaErrorInvalidValue);
  if (stream->capture && !event->place.last)
    return leave(cudaSuccess);
  if (stream->capture && stream->capture != event->place.capture)
    return leave(cudaErrorStreamCaptureIsolation);
  stream->capture = event->place.capture;
  add_to_stream(handle, (Task){.kind = TASK_JOIN}, STREAM_AWAITS_EVENT, event);
  return leave(cudaSuccess);
}

static cudaError_t look_at_event(const Marker *event, cudaError_t (*look)(Task *)) {
  OrderRecord wait = {HOST_AWAITS_EVENT, .event = (uintptr_t)event};
  if (event->place.capture)
    return cudaErrorCapturedEvent;
  if (look == await_task)
    tell_order(wait);
  cudaError_t status = look(event->place.last);
  if (!status && look != await_task)
    tell_order(wait);
  return status;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return LOCKED(look_at_event(event, await_task));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return LOCKED(look_at_event(event, query_task));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  enter();
  Task *first = start->place.last, *second = end->place.last;
  if (!first || !second || (start->flags | end->flags) & cudaEventDisableTiming)
    return leave(cudaErrorInvalidResourceHandle);
  if (look_at_event(start, query_task) || look_at_event(end, query_task))
    return leave(cudaErrorNotReady);
  *milliseconds = (float)((second->ended_at - first->ended_at) * 1000);
  return leave(cudaSuccess);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, enum cudaStreamCaptureMode mode) {
  (void)mode;
  enter();
  TaskStream *stream = stream_of(handle);
  if (stream == &legacy || stream->capture)
    return leave(stream->capture ? cudaErrorIllegalState : cudaErrorStreamCaptureUnsupported);
  stream->capture = NEW(&arena, TaskGraph);
  stream->capture->origin = stream;
  return leave(cudaSuccess);
}

// Whether the stream that began the capture follows all its work.
static bool is_joined(const TaskGraph *graph) {
  bool *is_followed = NEW_ARRAY(&arena, bool, graph->nodes.count), are_all = true;
  EACH (last, graph->origin->captured)
    is_followed[(*last)->index] = true;
  for (size_t i = graph->nodes.count; i--;) {
    are_all &= is_followed[i] || graph->nodes.items[i]->kind == TASK_JOIN;
    EACH (earlier, graph->nodes.items[i]->after)
      is_followed[(*earlier)->index] |= is_followed[i];
  }
  return are_all;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph) {
  enter();
  TaskStream *origin = stream_of(handle);
  *graph = origin->capture;
  if (!*graph || (*graph)->origin != origin)
    return leave(*graph ? cudaErrorStreamCaptureUnmatched : cudaErrorIllegalState);
  cudaError_t status = (*graph)->is_invalid ? cudaErrorStreamCaptureInvalidated
                       : is_joined(*graph)  ? cudaSuccess
                                            : cudaErrorStreamCaptureUnjoined;
  (*graph)->has_ended = true;
  EACH (stream, streams)
    if ((*stream)->capture == *graph)
      **stream = (TaskStream){(*stream)->last, .flags = (*stream)->flags};
  *graph = status ? NULL : *graph;
  return leave(status);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  enter();
  *status =
      stream_of(stream)->capture ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return leave(cudaSuccess);
}
