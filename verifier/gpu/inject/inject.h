// The library that the driver loads into each CUDA process, through CUDA_INJECTION64_PATH. It only
// carries things: modules to the runner and back, and launches onto the board. The runner decides.
#ifndef CUDALINT_INJECT_H
#define CUDALINT_INJECT_H

#include "verifier/host/teller.h"

#include <cupti.h>
#include <pthread.h>

typedef struct {
  pthread_mutex_t lock; // Guards the socket, the arena and the tables of works.
  int socket;
  pid_t process;
  Arena arena;
  Board *board;
  bool logs; // For races.
} Link;

typedef const CUpti_CallbackData *DriverCall;
typedef void (*Handler)(DriverCall);
#define PARAMETERS(call, function) ((function##_params *)(call)->functionParams)

#define SHAPE_OF(p)                                                                                \
  .grid = {(p)->gridDimX, (p)->gridDimY, (p)->gridDimZ},                                           \
  .block = {(p)->blockDimX, (p)->blockDimY, (p)->blockDimZ}

extern Link runner;
// Set while we call the driver ourselves, so that those calls are not watched.
extern _Thread_local bool in_callback;

// inject.c
void report_trouble(const char *what, CUresult status);
// Needs the runner's lock. With `gives_order`, it may also make a race appear that is none.
void report_unmodelled(const char *what, bool gives_order);
void submit_other_work(DriverCall call, CUstream stream);

// The forms that end in _ptsz take stream 0 to be the thread's own.
CUstream stream_meant(DriverCall call, CUstream stream);

// log.c. `graph` is NULL for other work.
void begin_logged_work(CUstream stream, uint32_t work, const void *graph);
void end_logged_work(void);
void forget_log(CUcontext context);

// order.c
bool name_stream(CUstream stream, OrderRecord *record);
void record_event(DriverCall call, CUstream stream, CUevent event);
void await_all(void);
// What to do when that driver call has succeeded; NULL for nothing.
Handler order_handler_for(const char *function);
typedef struct {
  const char *pattern; // For fnmatch, with extended patterns.
  Handler on_success;
} NamedHandler;
Handler first_handler_for(const char *function, const NamedHandler *handlers, size_t count);

// steps.c
void tell(HostStep step);
// Likewise. Such a call's order handler tells the timeline nothing.
Handler step_handler_for(const char *function);
extern _Thread_local bool is_step_told;

// modules.c
void replace_image(const void **image);
void replace_image_file(const char **path);

// transfers.c
typedef struct TransferForm TransferForm;
// NULL unless that driver call copies, fills, or otherwise keeps a stream busy.
const TransferForm *transfer_form_of(const char *function);
void begin_transfer(const TransferForm *form, DriverCall call);
size_t fill_width(DriverCall call);
void tell_of_transfer(TransferRecord record);

// graphs.c
void describe_graph(CUgraphExec executable, CUgraph graph, bool is_update);
// `launch` is NULL if only `is_enabled` changes.
void update_kernel_node(CUgraphExec executable, CUgraphNode node,
                        const CUDA_KERNEL_NODE_PARAMS *launch, bool is_enabled);

// works.c: each gives the id of some work, and tells the runner about it the first time.
uint32_t kernel_work(const char *api, CUfunction function, KernelRecord launch);
uint32_t other_work(const char *api);
uint32_t graph_work(CUgraphExec executable);
typedef struct {
  CUgraphNode node;
  CUfunction function;
  KernelRecord record;
  bool is_disabled;
} KernelNode;
typedef struct {
  WorkRecord record;
  VEC(KernelNode) kernels;
} GraphWork;
// Needs the runner's lock.
void renew_graph_work(CUgraphExec executable, const GraphWork *graph);
void forget_kernels(void);
// Where each module of the work that logs keeps its pointer to the log. Needs the runner's lock.
typedef VEC(CUdeviceptr) LogPointers;
LogPointers log_pointers_of(uint32_t work);

// streams.c
bool is_capturing(CUstream stream);
bool is_fault(CUresult status);
// Lets the GPU reach it, at the same address.
CUresult pin_memory(void *memory, size_t size);
void begin_work(CUstream stream, uint32_t work, const void *graph);
void end_work(CUresult status);
void note_status(CUresult status);
void await_streams(void);
void forget_streams(CUcontext context);

#endif
