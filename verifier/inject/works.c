// Gives each distinct piece of work an id, and describes it to the runner once.
#include "common/map.h"
#include "verifier/inject/inject.h"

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

enum { MOST_ORDERED_NODES = 64 };

static CUgraphNodeType type_of(CUgraphNode node) {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_HOST;
  cuGraphNodeGetType(node, &type);
  return type;
}

// Adds a bit for each node that leads to this one.
static void find_ancestors(const CUgraphNode *nodes, size_t count, CUgraphNode node,
                           uint64_t *found) {
  CUgraphNode parents[MOST_ORDERED_NODES];
  CUgraphEdgeData edges[MOST_ORDERED_NODES];
  size_t parent_count = MOST_ORDERED_NODES;
  if (cuGraphNodeGetDependencies_v2(node, parents, edges, &parent_count))
    *found = UINT64_MAX;
  for (size_t pair = 0; *found != UINT64_MAX && pair < count * parent_count; pair++) {
    size_t i = pair % count;
    if (nodes[i] == parents[pair / count] && !(*found >> i & 1)) {
      *found |= UINT64_C(1) << i;
      find_ancestors(nodes, count, nodes[i], found);
    }
  }
}

// The kernels of a child graph would shift the numbering, so none are given then.
static uint64_t unordered_kernels(const CUgraphNode *nodes, size_t count, CUgraphNode node) {
  if (count > MOST_ORDERED_NODES)
    return 0;
  uint64_t ancestors = 0, unordered = 0;
  find_ancestors(nodes, count, node, &ancestors);
  for (size_t i = 0, kernel = 0; i < count; i++) {
    if (type_of(nodes[i]) == CU_GRAPH_NODE_TYPE_GRAPH)
      return 0;
    if (type_of(nodes[i]) == CU_GRAPH_NODE_TYPE_KERNEL)
      unordered |= (~ancestors >> i & 1) << kernel++;
  }
  return unordered;
}

static bool send_kernel_node(uint32_t work, CUgraphNode node, uint64_t unordered) {
  CUDA_KERNEL_NODE_PARAMS p = {0};
  CUkernelNodeAttrValue attribute = {0};
  if (cuGraphKernelNodeGetParams(node, &p))
    return false;
  cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &attribute);
  send_kernel(work, p.func ? p.func : (CUfunction)p.kern,
              (KernelRecord){.grid = {p.gridDimX, p.gridDimY, p.gridDimZ},
                             .block = {p.blockDimX, p.blockDimY, p.blockDimZ},
                             .is_cooperative = attribute.cooperative != 0,
                             .unordered_kernels = unordered});
  return true;
}

static void send_nodes(uint32_t work, CUgraph graph, bool is_child, WorkRecord *record) {
  Arena scratch = {0};
  size_t count = 0, roots = 0;
  cuGraphGetRootNodes(graph, NULL, &roots);
  cuGraphGetNodes(graph, NULL, &count);
  CUgraphNode *nodes = NEW_ARRAY(&scratch, CUgraphNode, count);
  if (count && cuGraphGetNodes(graph, nodes, &count)) {
    *record = (WorkRecord){.has_other_work = true};
    count = 0;
  }
  for (size_t i = 0; i < count; i++) {
    size_t dependents = 0;
    CUgraphNodeType type = type_of(nodes[i]);
    CUgraph child;
    cuGraphNodeGetDependentNodes_v2(nodes[i], NULL, NULL, &dependents);
    record->has_hidden_order |=
        type != CU_GRAPH_NODE_TYPE_KERNEL && type != CU_GRAPH_NODE_TYPE_MEMCPY &&
        type != CU_GRAPH_NODE_TYPE_MEMSET && type != CU_GRAPH_NODE_TYPE_GRAPH &&
        type != CU_GRAPH_NODE_TYPE_EMPTY;
    record->is_chain &= roots == 1 && dependents <= 1;
    if (type == CU_GRAPH_NODE_TYPE_KERNEL)
      record->has_other_work |= !send_kernel_node(
          work, nodes[i], runner.logs && !is_child ? unordered_kernels(nodes, count, nodes[i]) : 0);
    else if (type == CU_GRAPH_NODE_TYPE_GRAPH && !cuGraphChildGraphNodeGetGraph(nodes[i], &child))
      send_nodes(work, child, true, record);
    else if (type == CU_GRAPH_NODE_TYPE_HOST || type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
      record->has_other_work = true;
  }
  arena_free(&scratch);
}

void describe_graph(CUgraphExec executable, CUgraph graph) {
  pthread_mutex_lock(&runner.lock);
  uint32_t work = new_id(&(WorkKey){.handle = executable});
  if (work != UNKNOWN_WORK) {
    WorkRecord record = {.is_chain = true};
    send_nodes(work, graph, false, &record);
    send_work(work, "cuGraphLaunch", record);
  }
  pthread_mutex_unlock(&runner.lock);
}
