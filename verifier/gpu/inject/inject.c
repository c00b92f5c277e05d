// Attaches to CUPTI, and routes each driver call to the part that deals with it.
#include "verifier/gpu/inject/inject.h"
#include "common/base/process.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

Link runner = {.lock = PTHREAD_MUTEX_INITIALIZER};
_Thread_local bool in_callback, is_step_told;
// CUPTI starts its threads before cuInit returns, and they take the name of the thread that called
// it. That thread's own name is kept here meanwhile.
static _Thread_local char own_name[16];

void report_trouble(const char *what, CUresult status) {
  const char *name = "an unknown error";
  cuGetErrorName(status, &name);
  char text[256];
  snprintf(text, sizeof text, "%s (%s)", what, name);
  pthread_mutex_lock(&runner.lock);
  send_text(runner.socket, MESSAGE_TROUBLE, 0, text);
  pthread_mutex_unlock(&runner.lock);
}

void report_unmodelled(const char *what, bool gives_order) {
  static const char *last;
  if (what != last)
    send_text(runner.socket, MESSAGE_UNMODELLED, gives_order, what);
  last = what;
}

static void give_up_on(const char *what, bool gives_order) {
  pthread_mutex_lock(&runner.lock);
  report_unmodelled(what, gives_order);
  pthread_mutex_unlock(&runner.lock);
}

static void on_library_data(DriverCall call) {
  replace_image(&PARAMETERS(call, cuLibraryLoadData)->code);
}

static void on_library_file(DriverCall call) {
  replace_image_file(&PARAMETERS(call, cuLibraryLoadFromFile)->fileName);
}

// cuModuleLoadDataEx and cuModuleLoadFatBinary begin with the same two parameters.
static void on_module_data(DriverCall call) {
  replace_image(&PARAMETERS(call, cuModuleLoadData)->image);
}

static void on_module_file(DriverCall call) {
  replace_image_file(&PARAMETERS(call, cuModuleLoad)->fname);
}

static void on_unload(DriverCall call) {
  (void)call;
  forget_kernels();
}

CUstream stream_meant(DriverCall call, CUstream stream) {
  return !stream && strstr(call->functionName, "_ptsz") ? CU_STREAM_PER_THREAD : stream;
}

static void launch(DriverCall call, CUfunction function, CUstream stream, KernelRecord record) {
  stream = stream_meant(call, stream);
  if (!is_capturing(stream))
    begin_work(stream, kernel_work(call->functionName, function, record), NULL);
}

static void on_launch(DriverCall call) {
  const cuLaunchKernel_params *p = call->functionParams;
  launch(call, p->f, p->hStream, (KernelRecord){SHAPE_OF(p)});
}

static void on_cooperative_launch(DriverCall call) {
  const cuLaunchCooperativeKernel_params *p = call->functionParams;
  launch(call, p->f, p->hStream, (KernelRecord){SHAPE_OF(p), .is_cooperative = true});
}

static CUevent event_of(const CUlaunchAttribute *attribute) {
  return attribute->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT
             ? attribute->value.programmaticEvent.event
         : attribute->id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT
             ? attribute->value.launchCompletionEvent.event
             : NULL;
}

static void on_extended_launch(DriverCall call) {
  const CUlaunchConfig *config = PARAMETERS(call, cuLaunchKernelEx)->config;
  if (!config)
    return;
  KernelRecord record = {SHAPE_OF(config)};
  for (unsigned i = 0; config->attrs && i < config->numAttrs; i++) {
    const CUlaunchAttribute *attribute = &config->attrs[i];
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      record.is_cooperative = attribute->value.cooperative != 0;
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
      record.starts_early = attribute->value.programmaticStreamSerializationAllowed != 0;
    if (event_of(attribute))
      give_up_on(EARLY_LAUNCHES, false);
  }
  launch(call, PARAMETERS(call, cuLaunchKernelEx)->f, config->hStream, record);
}

// Such an event fires before its kernel has ended. To take it for a later one only adds order.
static void after_extended_launch(DriverCall call) {
  const CUlaunchConfig *config = PARAMETERS(call, cuLaunchKernelEx)->config;
  for (unsigned i = 0; runner.logs && config->attrs && i < config->numAttrs; i++)
    if (event_of(&config->attrs[i]))
      record_event(call, config->hStream, event_of(&config->attrs[i]));
}

static void on_obsolete_launch(DriverCall call) {
  report_trouble(call->functionName, CUDA_ERROR_NOT_SUPPORTED);
  give_up_on("the launches of old versions of the driver API", true);
}

static void on_graph_launch(DriverCall call) {
  CUstream stream = stream_meant(call, PARAMETERS(call, cuGraphLaunch)->hStream);
  CUgraphExec graph = PARAMETERS(call, cuGraphLaunch)->hGraph;
  if (!is_capturing(stream))
    begin_work(stream, graph_work(graph), graph);
}

void submit_other_work(DriverCall call, CUstream stream) {
  stream = stream_meant(call, stream);
  if (!is_capturing(stream))
    begin_work(stream, other_work(call->functionName), NULL);
}

// cuStreamAddCallback begins with its stream too.
static void on_host_function(DriverCall call) {
  tell_of_transfer((TransferRecord){.written = HOST_MEMORY});
  submit_other_work(call, PARAMETERS(call, cuLaunchHostFunc)->hStream);
}

// Every form of cuGraphInstantiate begins with the same two parameters.
static void after_instantiation(DriverCall call) {
  const cuGraphInstantiateWithFlags_params *p = call->functionParams;
  describe_graph(*p->phGraphExec, p->hGraph, false);
}

static void after_graph_update(DriverCall call) {
  const cuGraphExecUpdate_v2_params *p = call->functionParams;
  describe_graph(p->hGraphExec, p->hGraph, true);
}

static void after_kernel_update(DriverCall call) {
  const cuGraphExecKernelNodeSetParams_v2_params *p = call->functionParams;
  update_kernel_node(p->hGraphExec, p->hNode, p->nodeParams, true);
}

static void after_unknown_update(DriverCall call) {
  (void)call;
  give_up_on("this way to update a graph's kernels", true);
}

// The third version of a kernel's parameters has the layout of the second.
static void after_node_update(DriverCall call) {
  const cuGraphExecNodeSetParams_params *p = call->functionParams;
  if (p->nodeParams->type == CU_GRAPH_NODE_TYPE_KERNEL)
    update_kernel_node(p->hGraphExec, p->hNode,
                       (const CUDA_KERNEL_NODE_PARAMS *)&p->nodeParams->kernel, true);
  else if (p->nodeParams->type == CU_GRAPH_NODE_TYPE_GRAPH)
    after_unknown_update(call);
}

static void after_node_switch(DriverCall call) {
  const cuGraphNodeSetEnabled_params *p = call->functionParams;
  update_kernel_node(p->hGraphExec, p->hNode, NULL, p->isEnabled);
}

static void on_query(DriverCall call) {
  (void)call;
  runner.board->queried_at = monotonic_time();
}

static void on_sharing(DriverCall call) {
  (void)call;
  runner.board->shares_memory = true;
}

static void on_registration(DriverCall call) {
  (void)call;
  runner.board->registers_memory = true;
}

static void track_blocking(bool is_entry) {
  static _Thread_local HostThread *thread;
  static _Thread_local unsigned depth;
  if (!thread) {
    unsigned index = runner.board->thread_count++;
    if (index >= MAX_THREADS)
      return;
    thread = &runner.board->threads[index];
    thread->id = gettid();
  }
  if (is_entry && !depth)
    thread->blocked_since = monotonic_time();
  if (is_entry)
    depth++;
  else if (depth)
    depth--;
  if (!depth)
    thread->blocked_since = 0;
}

// Ending a context waits for its kernels, but does not report their faults.
static void on_context_end(DriverCall call) {
  (void)call;
  track_blocking(true);
  await_streams();
  track_blocking(false);
}

typedef struct {
  const char *pattern; // For fnmatch, with extended patterns.
  Handler on_entry, on_success;
  bool may_block; // It can wait for running kernels.
} Route;

// The first match counts.
static const Route routes[] = {
    {"cuLibraryLoadData", on_library_data, NULL, false},
    {"cuLibraryLoadFromFile", on_library_file, NULL, false},
    {"cuModuleLoad@(Data|DataEx|FatBinary)", on_module_data, NULL, false},
    {"cuModuleLoad", on_module_file, NULL, false},
    {"cu@(Module|Library)Unload", on_unload, NULL, true},
    {"cuLaunchKernel?(_ptsz)", on_launch, NULL, true},
    {"cuLaunchCooperativeKernel?(_ptsz)", on_cooperative_launch, NULL, true},
    {"cuLaunchKernelEx?(_ptsz)", on_extended_launch, after_extended_launch, true},
    {"cuLaunch?(Grid?(Async)|CooperativeKernelMultiDevice)", on_obsolete_launch, NULL, true},
    {"cuGraphLaunch?(_ptsz)", on_graph_launch, NULL, true},
    {"cuGraphInstantiate*", NULL, after_instantiation, false},
    {"cuGraphExecUpdate*", NULL, after_graph_update, false},
    {"cu@(LaunchHostFunc|StreamAddCallback)?(_ptsz)", on_host_function, NULL, false},
    {"cuGraphExecKernelNodeSetParams_v2", NULL, after_kernel_update, false},
    {"cuGraphExec@(Kernel|ChildGraph)NodeSetParams", NULL, after_unknown_update, false},
    {"cuGraphExecNodeSetParams", NULL, after_node_update, false},
    {"cuGraphNodeSetEnabled", NULL, after_node_switch, false},
    {"cu@(Stream|Event)Query*", on_query, NULL, false},
    {"cu@(Ipc*Handle|Mem*ShareableHandle|CtxEnablePeerAccess|ImportExternal|Multicast)*",
     on_sharing, NULL, false},
    {"cu@(Init|DeviceGet*)", NULL, NULL, false},
    {"cuMemHostRegister*", on_registration, NULL, true},
    {"cu@(CtxDestroy|DevicePrimaryCtxReset)*", on_context_end, NULL, true},
    {"cu@(*Synchronize|Memcpy|MemFree|MemHostUnregister|DevicePrimaryCtxRelease)*", NULL, NULL,
     true},
};

// The runtime resets a device without a public driver call.
static const Route device_reset = {"cudaDeviceReset", on_context_end, NULL, true};
// For a transfer that has no other: it only has to end its work.
static const Route plain_route = {"*", NULL, NULL, false};
static const TransferForm *transfer_of[CUPTI_DRIVER_TRACE_CBID_SIZE];
static const Route *route_of[CUPTI_DRIVER_TRACE_CBID_SIZE];
static Handler order_handler_of[CUPTI_DRIVER_TRACE_CBID_SIZE];
static Handler step_handler_of[CUPTI_DRIVER_TRACE_CBID_SIZE];

static void follow_route(const Route *route, DriverCall call) {
  bool is_entry = call->callbackSite == CUPTI_API_ENTER;
  if (*own_name) {
    prctl(PR_SET_NAME, own_name);
    *own_name = '\0';
  }
  if (is_entry && route->on_entry)
    route->on_entry(call);
  if (route->may_block)
    track_blocking(is_entry);
  if (is_entry)
    return;
  CUresult status = *(const CUresult *)call->functionReturnValue;
  note_status(status);
  end_work(status);
  if (status == CUDA_SUCCESS && route->on_success)
    route->on_success(call);
}

static void follow_driver_call(CUpti_CallbackId id, DriverCall call) {
  if (transfer_of[id] && call->callbackSite == CUPTI_API_ENTER)
    begin_transfer(transfer_of[id], call);
  if (route_of[id])
    follow_route(route_of[id], call);
  if (call->callbackSite != CUPTI_API_EXIT || *(const CUresult *)call->functionReturnValue)
    return;
  is_step_told = step_handler_of[id];
  if (step_handler_of[id])
    step_handler_of[id](call);
  if (order_handler_of[id])
    order_handler_of[id](call);
  is_step_told = false;
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data) {
  (void)unused;
  if (in_callback)
    return;
  in_callback = true;
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    await_all();
    forget_streams(((const CUpti_ResourceData *)data)->context);
    forget_log(((const CUpti_ResourceData *)data)->context);
    forget_kernels();
  } else if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) {
    follow_route(&device_reset, data);
  } else {
    follow_driver_call(id, data);
  }
  in_callback = false;
}

static const Route *route_for(const char *function) {
  for (size_t i = 0; i < COUNT_OF(routes); i++)
    if (!fnmatch(routes[i].pattern, function, FNM_EXTMATCH))
      return &routes[i];
  return NULL;
}

static CUptiResult subscribe(void) {
  CUpti_SubscriberHandle subscriber;
  CUptiResult status = cuptiSubscribe(&subscriber, on_callback, NULL);
  for (uint32_t id = 1; status == CUPTI_SUCCESS && id < COUNT_OF(route_of); id++) {
    const char *name;
    if (cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS)
      continue;
    transfer_of[id] = transfer_form_of(name);
    route_of[id] = route_for(name);
    route_of[id] = !route_of[id] && transfer_of[id] ? &plain_route : route_of[id];
    order_handler_of[id] = runner.logs ? order_handler_for(name) : NULL;
    step_handler_of[id] = runner.logs ? step_handler_for(name) : NULL;
    if (route_of[id] || order_handler_of[id] || step_handler_of[id])
      status = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  if (status == CUPTI_SUCCESS)
    status = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API,
                                 CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020);
  if (status == CUPTI_SUCCESS)
    status = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                 CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
  return status;
}

static bool map_board(void) {
  // The probes hold this address. Asking for the same one each time lets the driver's cache of
  // compiled PTX serve the next run.
  void *hint = (void *)0x6c00000000; // NOLINT(performance-no-int-to-ptr)
  Message answer;
  if (!send_text(runner.socket, MESSAGE_HELLO, 0, "") ||
      !receive_message(&runner.arena, runner.socket, &answer))
    return false;
  runner.logs = answer.number;
  int file = open(answer.body, O_RDWR | O_CLOEXEC);
  if (file < 0)
    return false;
  runner.board = mmap(hint, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return runner.board != MAP_FAILED;
}

// The driver calls this during cuInit. The program runs on, whatever happens here.
__attribute__((visibility("default"))) int InitializeInjection(void) {
  runner.process = getpid();
  runner.socket = connect_to_runner();
  if (runner.socket < 0)
    return 1;
  if (!map_board()) {
    send_text(runner.socket, MESSAGE_TROUBLE, 0, "the program could not map the runner's memory");
    return 1;
  }
  prctl(PR_GET_NAME, own_name);
  prctl(PR_SET_NAME, CUPTI_THREAD_NAME);
  CUptiResult status = subscribe();
  if (status != CUPTI_SUCCESS)
    prctl(PR_SET_NAME, own_name);
  const char *name = "an unknown error";
  if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    send_text(runner.socket, MESSAGE_TROUBLE, 0,
              "another tool uses CUPTI in the program; turn its profiler off");
  } else if (status != CUPTI_SUCCESS) {
    cuptiGetResultString(status, &name);
    send_text(runner.socket, MESSAGE_TROUBLE, 0,
              arena_printf(&runner.arena, "CUPTI did not attach (%s)", name));
  }
  return 1;
}
