// Gives each distinct piece of work an id, and describes it to the runner once.
#include "common/base/map.h"
#include "verifier/gpu/inject/inject.h"

#include <stdio.h>
#include <string.h>

typedef struct {
  const void *api, *handle, *context;
  uint64_t generation;
  KernelRecord launch;
} WorkKey;

static Map ids, log_pointers;
static uint32_t last_id = UNKNOWN_WORK;
// A function's handle can be used again once its module or context is gone.
static _Atomic uint64_t generation;

void forget_kernels(void) {
  generation++;
}

static uint32_t known_id(const WorkKey *key) {
  const uint32_t *id = map_get(&ids, key, sizeof *key);
  return id ? *id : 0;
}

static uint32_t new_id(const WorkKey *key) {
  if (last_id + 1 == MAX_WORKS)
    return UNKNOWN_WORK;
  uint32_t *id = NEW(&runner.arena, uint32_t);
  *map_slot(&runner.arena, &ids, key, sizeof *key) = id;
  return *id = ++last_id;
}

LogPointers log_pointers_of(uint32_t work) {
  const LogPointers *pointers = map_get(&log_pointers, &work, sizeof work);
  return pointers ? *pointers : (LogPointers){0};
}

static void add_log_pointer(uint32_t work, CUmodule module) {
  CUdeviceptr pointer = 0;
  if (cuModuleGetGlobal(&pointer, NULL, module, LOG_POINTER_SYMBOL))
    return;
  LogPointers **pointers =
      (LogPointers **)map_slot(&runner.arena, &log_pointers, &work, sizeof work);
  *pointers = *pointers ? *pointers : NEW(&runner.arena, LogPointers);
  EACH (known, **pointers)
    if (*known == pointer)
      return;
  PUSH(&runner.arena, **pointers, pointer);
}

// A launch may name its kernel by a CUkernel, cast to a CUfunction.
static void send_kernel(uint32_t work, CUfunction function, KernelRecord record) {
  CUmodule module = NULL;
  if (cuFuncGetModule(&module, function) && !cuKernelGetFunction(&function, (CUkernel)function))
    cuFuncGetModule(&module, function);
  const char *name = "";
  size_t number = 0;
  if (module) {
    cuFuncGetName(&name, function);
    cuModuleGetGlobal(NULL, &number, module, MODULE_NUMBER_SYMBOL);
  }
  record.module = (uint32_t)number;
  if (number && runner.logs)
    add_log_pointer(work, module);

  Arena scratch = {0};
  size_t size = sizeof record + strlen(name);
  char *body = memcpy(arena_alloc(&scratch, size + 1), &record, sizeof record);
  memcpy(body + sizeof record, name, strlen(name) + 1);
  send_message(runner.socket, (Message){MESSAGE_KERNEL, work, body, size});
  arena_free(&scratch);
}

static void send_work(uint32_t work, const char *api, WorkRecord record) {
  cuCtxGetDevice(&record.device);
  snprintf(record.api, sizeof record.api, "%s", api);
  send_message(runner.socket, (Message){MESSAGE_WORK, work, (const char *)&record, sizeof record});
}

uint32_t kernel_work(const char *api, CUfunction function, KernelRecord launch) {
  CUcontext context = NULL;
  cuCtxGetCurrent(&context);
  WorkKey key = {api, function, context, generation, launch};
  pthread_mutex_lock(&runner.lock);
  uint32_t work = known_id(&key);
  bool is_new = !work;
  if (is_new)
    work = new_id(&key);
  if (is_new && work != UNKNOWN_WORK) {
    if (function)
      send_kernel(work, function, launch);
    send_work(work, api, (WorkRecord){.has_other_work = !function});
  }
  pthread_mutex_unlock(&runner.lock);
  return work;
}

uint32_t other_work(const char *api) {
  return kernel_work(api, NULL, (KernelRecord){0});
}

uint32_t graph_work(CUgraphExec executable) {
  pthread_mutex_lock(&runner.lock);
  uint32_t work = known_id(&(WorkKey){.handle = executable});
  pthread_mutex_unlock(&runner.lock);
  return work ? work : UNKNOWN_WORK;
}

void renew_graph_work(CUgraphExec executable, const GraphWork *graph) {
  uint32_t work = new_id(&(WorkKey){.handle = executable});
  if (work == UNKNOWN_WORK)
    return;
  bool has_disabled = false;
  EACH (kernel, graph->kernels)
    has_disabled |= kernel->is_disabled;
  EACH (kernel, graph->kernels) {
    KernelRecord record = kernel->record;
    // One that is left out shifts the numbering.
    record.unordered_kernels = has_disabled ? 0 : record.unordered_kernels;
    if (!kernel->is_disabled)
      send_kernel(work, kernel->function, record);
  }
  send_work(work, "cuGraphLaunch", graph->record);
}
