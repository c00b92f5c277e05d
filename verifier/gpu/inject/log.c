// Sets up the log on the GPU, and marks in it where each launch that has probes begins and ends.
#include "common/base/map.h"
#include "verifier/gpu/inject/inject.h"

typedef struct {
  CUcontext context; // NULL until the log is open.
  CUfunction marker;
  CUdeviceptr state;
  Map graph_ends; // From a graph's instance to the event that follows its last marker.
} DeviceLog;

// These two are guarded by the runner's lock.
static DeviceLog device_log;
static uint32_t last_serial;

static atomic_uint open_launches;
static _Thread_local struct {
  uint32_t serial;
  CUstream stream;
  CUevent graph_end;
  bool is_counted;
} open_launch;

static CUresult open_device_log(CUcontext context) {
  Message ptx;
  if (!send_text(runner.socket, MESSAGE_LOG, (uintptr_t)runner.board, "") ||
      !receive_message(&runner.arena, runner.socket, &ptx))
    return CUDA_ERROR_OPERATING_SYSTEM;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  cuThreadExchangeStreamCaptureMode(&mode);
  CUmodule module = NULL;
  CUresult status = pin_memory(&runner.board->log, sizeof runner.board->log);
  status = status ? status : cuModuleLoadData(&module, ptx.body);
  status = status ? status : cuModuleGetFunction(&device_log.marker, module, MARKER_KERNEL);
  status = status ? status : cuModuleGetGlobal(&device_log.state, NULL, module, LOG_STATE_SYMBOL);
  cuThreadExchangeStreamCaptureMode(&mode);
  device_log.context = status ? NULL : context;
  return status;
}

void forget_log(CUcontext context) {
  pthread_mutex_lock(&runner.lock);
  if (device_log.context == context)
    device_log = (DeviceLog){0};
  pthread_mutex_unlock(&runner.lock);
}

static CUresult mark(uint32_t probe, uint32_t allowance, uint32_t repeats) {
  void *arguments[] = {&probe, &open_launch.serial, &allowance, &repeats};
  return cuLaunchKernel(device_log.marker, 1, 1, 1, 1, 1, 1, 0, open_launch.stream, arguments,
                        NULL);
}

// Each launch of the same work gets a smaller allowance than the last.
static CUresult mark_beginning(uint32_t work) {
  static atomic_uint last_work;
  const Log *log = &runner.board->log;
  unsigned long cut = (runner.board->works[work].launches - 1) * log->allowance_step;
  bool is_least = cut >= log->first_allowance - log->least_allowance;
  bool repeats = atomic_exchange(&last_work, work) == work && is_least && work != UNKNOWN_WORK;
  return mark(PROBE_BEGIN, is_least ? log->least_allowance : log->first_allowance - (uint32_t)cut,
              repeats);
}

// An instance of a graph waits for its own last launch, in any stream, and its grids keep their
// ids. The markers must wait likewise, or two launches would look like one.
static CUevent end_of_graph(const void *graph) {
  CUevent *event = (CUevent *)map_slot(&runner.arena, &device_log.graph_ends, (const void *)&graph,
                                       sizeof graph);
  if (!*event)
    cuEventCreate(event, CU_EVENT_DISABLE_TIMING);
  return *event;
}

void begin_logged_work(CUstream stream, uint32_t work, const void *graph) {
  OrderRecord record = {.kind = STREAM_GETS_WORK,
                        .event = (uintptr_t)graph,
                        .work = work,
                        .is_interleaved = open_launches++ > 0};
  open_launch.is_counted = true;
  CUcontext context = NULL;
  if (!name_stream(stream, &record) || cuCtxGetCurrent(&context))
    return;
  pthread_mutex_lock(&runner.lock);
  LogPointers pointers = log_pointers_of(work);
  CUresult status = pointers.count && !device_log.context ? open_device_log(context) : CUDA_SUCCESS;
  bool is_logged = pointers.count && device_log.context == context;
  record.serial = open_launch.serial = is_logged ? ++last_serial : 0;
  open_launch.graph_end = is_logged && graph ? end_of_graph(graph) : NULL;
  watch_this_thread(true);
  tell_step((HostStep){record, is_logged ? DEED_LAUNCH : DEED_NONE,
                       .stack = is_logged ? name_stack() : 0});
  send_message(runner.socket, (Message){MESSAGE_ORDER, 0, (const char *)&record, sizeof record});
  pthread_mutex_unlock(&runner.lock);
  if (is_logged) {
    open_launch.stream = stream;
    if (open_launch.graph_end)
      status = cuStreamWaitEvent(stream, open_launch.graph_end, 0);
    EACH (pointer, pointers)
      status = status ? status
                      : cuStreamWriteValue64(stream, *pointer, device_log.state,
                                             CU_STREAM_WRITE_VALUE_DEFAULT);
    status = status ? status : mark_beginning(work);
  }
  if (status && !is_fault(status))
    report_trouble("the log of accesses could not be set up", status);
  else if (pointers.count && !is_logged && !status)
    report_trouble("races are watched in one context of a process, and it uses several",
                   CUDA_ERROR_NOT_SUPPORTED);
}

void end_logged_work(void) {
  if (open_launch.serial)
    mark(PROBE_END, 0, false);
  if (open_launch.serial && open_launch.graph_end)
    cuEventRecord(open_launch.graph_end, open_launch.stream);
  open_launches -= open_launch.is_counted;
  open_launch.serial = 0;
  open_launch.is_counted = false;
}
