// Brackets each piece of work with two writes to the board, in stream order. The runner then knows
// what runs without calling the driver, which a hung program may be blocking.
#include "common/base/process.h"
#include "verifier/gpu/inject/inject.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
  pthread_mutex_t lock; // Held from the first write to the second, so that pairs do not interleave.
  _Atomic uint64_t serial;
  _Atomic(CUcontext) context; // NULL if the slot is not in use.
} Slot;

static Slot slots[MAX_STREAMS];
static pthread_once_t first_work = PTHREAD_ONCE_INIT;
static _Thread_local struct {
  uint32_t work;
  Slot *slot;
  CUstream stream;
} open_work;

static volatile uint64_t *marker_of(const Slot *slot) {
  return &runner.board->signals.streams[slot - slots];
}

// These statuses end all work in the context (see CUresult in cuda.h).
bool is_fault(CUresult status) {
  return status == CUDA_ERROR_ILLEGAL_ADDRESS || status == CUDA_ERROR_LAUNCH_TIMEOUT ||
         status == CUDA_ERROR_ASSERT ||
         (status >= CUDA_ERROR_HARDWARE_STACK_ERROR && status <= CUDA_ERROR_LAUNCH_FAILED);
}

void note_status(CUresult status) {
  if (!is_fault(status))
    return;
  for (Slot *slot = slots; slot < slots + MAX_STREAMS; slot++) {
    uint32_t work = (uint32_t)*marker_of(slot);
    if (work && work < MAX_WORKS)
      runner.board->works[work].fault = (int)status;
  }
}

// A context that still has work in some stream, or NULL.
static CUcontext busy_context(void) {
  for (Slot *slot = slots; slot < slots + MAX_STREAMS; slot++)
    if (slot->context && *marker_of(slot) != slot->serial << 32)
      return slot->context;
  return NULL;
}

// A program may end without waiting for its kernels. This gives them time to show a hang or a
// fault. It is bounded, because a kernel may be meant to run until the process ends.
void await_streams(void) {
  const double patience = 3;
  double start = monotonic_time();
  for (CUcontext context; (context = busy_context()) && !cuCtxPushCurrent(context);) {
    CUresult status = cuStreamQuery(CU_STREAM_LEGACY);
    cuCtxPopCurrent(&context);
    note_status(status);
    runner.board->queried_at = monotonic_time();
    if (is_fault(status) || runner.board->queried_at - start > patience)
      return;
    usleep(1000);
  }
}

static void await_streams_at_exit(void) {
  in_callback = true;
  if (getpid() == runner.process) {
    await_all();
    await_streams();
  }
  in_callback = false;
}

void forget_streams(CUcontext context) {
  for (Slot *slot = slots; slot < slots + MAX_STREAMS; slot++) {
    if (slot->context == context) {
      slot->context = NULL;
      *marker_of(slot) = 0;
    }
  }
}

// An exit handler that is registered this late runs before those of the CUDA runtime.
static void prepare(void) {
  for (Slot *slot = slots; slot < slots + MAX_STREAMS; slot++)
    pthread_mutex_init(&slot->lock, NULL);
  atexit(await_streams_at_exit);
}

// The pinning ends with the context that did it, so it is checked each time.
CUresult pin_memory(void *memory, size_t size) {
  CUdeviceptr address = 0;
  CUresult status = cuMemHostGetDevicePointer(&address, memory, 0);
  if (status != CUDA_SUCCESS) {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    cuThreadExchangeStreamCaptureMode(&mode);
    cuMemHostRegister(memory, size, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
    cuThreadExchangeStreamCaptureMode(&mode);
    status = cuMemHostGetDevicePointer(&address, memory, 0);
  }
  return !status && address != (uintptr_t)memory ? CUDA_ERROR_NOT_SUPPORTED : status;
}

static CUresult write_marker(CUstream stream, const Slot *slot, uint64_t serial, uint32_t work) {
  return cuStreamWriteValue64(stream, (uintptr_t)marker_of(slot), serial << 32 | work,
                              CU_STREAM_WRITE_VALUE_DEFAULT);
}

bool is_capturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuStreamIsCapturing(stream, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void begin_work(CUstream stream, uint32_t work, const void *graph) {
  pthread_once(&first_work, prepare);
  runner.board->works[work].launches++;
  open_work.work = work;
  unsigned long long id;
  CUcontext context;
  if (cuStreamGetId(stream, &id) || cuCtxGetCurrent(&context))
    return; // The program's own call is about to fail.

  Slot *slot = &slots[id % MAX_STREAMS];
  pthread_mutex_lock(&slot->lock);
  CUresult status = pin_memory(runner.board, offsetof(Board, shares_memory));
  if (status == CUDA_SUCCESS)
    status = write_marker(stream, slot, slot->serial + 1, work);
  if (status == CUDA_SUCCESS) {
    slot->serial++;
    slot->context = context;
    open_work.slot = slot;
    open_work.stream = stream;
    if (runner.logs)
      begin_logged_work(stream, work, graph);
    return;
  }
  pthread_mutex_unlock(&slot->lock);
  if (!is_fault(status))
    report_trouble("the GPU cannot write to the verifier's memory", status);
}

void end_work(CUresult status) {
  if (open_work.work && status != CUDA_SUCCESS) {
    WorkTally *tally = &runner.board->works[open_work.work];
    // Under CUDA_LAUNCH_BLOCKING the launch itself returns the kernel's fault.
    if (!tally->fault || !open_work.slot) {
      tally->launches--;
      tally->refusal = (int)status;
    }
  }
  if (open_work.slot) {
    end_logged_work();
    write_marker(open_work.stream, open_work.slot, open_work.slot->serial, 0);
    pthread_mutex_unlock(&open_work.slot->lock);
  }
  open_work.work = 0;
  open_work.slot = NULL;
}
