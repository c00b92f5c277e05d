// The driver's calls that keep a stream busy with something other than a kernel, or write memory.
#include "verifier/gpu/inject/inject.h"

#include <fnmatch.h>
#include <stddef.h>
#include <string.h>

typedef enum { TOUCHES_NOTHING, TOUCHES_ANYTHING, COPIES, FILLS, WRITES_VALUE } Reach;

struct TransferForm {
  const char *pattern; // For fnmatch, without the suffix of the per-thread form.
  Reach reach;
  size_t stream; // Its offset among the parameters.
};

#define NO_STREAM SIZE_MAX
#define STREAM_OF(function) offsetof(function##_params, hStream)

// The first match counts. The widths of a fill, and the directions of a copy, share one layout.
static const TransferForm forms[] = {
    {"cuMemcpy@(Async|[HD]to[HD]Async_v2)", COPIES, STREAM_OF(cuMemcpyAsync)},
    {"cuMemcpy?([HD]to[HD]_v2)", COPIES, NO_STREAM},
    {"cuMemsetD@(8|16|32)Async", FILLS, STREAM_OF(cuMemsetD32Async)},
    {"cuMemsetD@(8|16|32)_v2", FILLS, NO_STREAM},
    {"cuMemsetD2D@(8|16|32)Async", TOUCHES_ANYTHING, STREAM_OF(cuMemsetD2D32Async)},
    {"cuMemcpy@([23]DAsync_v2|3DPeerAsync)", TOUCHES_ANYTHING, STREAM_OF(cuMemcpy2DAsync_v2)},
    {"cuMemcpy@(HtoA|AtoH)Async_v2", TOUCHES_ANYTHING, STREAM_OF(cuMemcpyAtoHAsync_v2)},
    {"cuMemcpyPeerAsync", TOUCHES_ANYTHING, STREAM_OF(cuMemcpyPeerAsync)},
#if CUDA_VERSION >= 13000
    {"cuMemcpyBatchAsync_v2", TOUCHES_ANYTHING, STREAM_OF(cuMemcpyBatchAsync_v2)},
    {"cuMemcpy3DBatchAsync_v2", TOUCHES_ANYTHING, STREAM_OF(cuMemcpy3DBatchAsync_v2)},
#endif
    {"cuMem@(cpy|set|BatchDecompress)*", TOUCHES_ANYTHING, NO_STREAM},
    {"cuStreamWriteValue@(32|64)?(_v2)", WRITES_VALUE, 0},
    {"cuStreamBatchMemOp?(_v2)", TOUCHES_ANYTHING, 0},
    {"cuStreamWaitValue@(32|64)?(_v2)", TOUCHES_NOTHING, 0},
    {"cuWaitExternalSemaphoresAsync", TOUCHES_NOTHING,
     offsetof(cuWaitExternalSemaphoresAsync_params, stream)},
    {"cuMemPrefetchAsync", TOUCHES_NOTHING, STREAM_OF(cuMemPrefetchAsync)},
    {"cuMemPrefetchAsync_v2", TOUCHES_NOTHING, STREAM_OF(cuMemPrefetchAsync_v2)},
};

const TransferForm *transfer_form_of(const char *function) {
  Arena scratch = {0};
  const TransferForm *found = NULL;
  for (size_t i = 0; i < COUNT_OF(forms) && !found; i++)
    if (!fnmatch(arena_printf(&scratch, "%s?(_pt@(sz|ds))", forms[i].pattern), function,
                 FNM_EXTMATCH))
      found = &forms[i];
  arena_free(&scratch);
  return found;
}

void tell_of_transfer(TransferRecord record) {
  if (!runner.logs)
    return;
  pthread_mutex_lock(&runner.lock);
  runner.board->log.transfers++;
  send_message(runner.socket, (Message){MESSAGE_TRANSFER, 0, (const char *)&record, sizeof record});
  pthread_mutex_unlock(&runner.lock);
}

size_t fill_width(DriverCall call) {
  return strstr(call->functionName, "D8") ? 1 : strstr(call->functionName, "D16") ? 2 : 4;
}

static TransferRecord reach_of(const TransferForm *form, DriverCall call) {
  const cuMemcpy_params *copy = call->functionParams;
  const cuMemsetD32_v2_params *fill = call->functionParams;
  switch (form->reach) {
  case COPIES:
    return (TransferRecord){{copy->dst, copy->ByteCount}, {copy->src, copy->ByteCount}};
  case FILLS:
    return (TransferRecord){.written = {fill->dstDevice, fill->N * fill_width(call)}};
  case WRITES_VALUE:
    return (TransferRecord){
        .written = {PARAMETERS(call, cuStreamWriteValue64_v2)->addr, sizeof(uint64_t)}};
  default:
    return (TransferRecord){ALL_MEMORY, ALL_MEMORY};
  }
}

void begin_transfer(const TransferForm *form, DriverCall call) {
  if (form->reach != TOUCHES_NOTHING)
    tell_of_transfer(reach_of(form, call));
  if (form->stream != NO_STREAM)
    submit_other_work(call, *(const CUstream *)((const char *)call->functionParams + form->stream));
}
