// Reads what an executable graph runs, and follows the changes that are made to it.
#include "common/base/map.h"
#include "verifier/gpu/inject/inject.h"

#include <string.h>

// Guarded by the runner's lock.
static Map graphs_by_instance;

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

static void set_launch(KernelNode *kernel, const CUDA_KERNEL_NODE_PARAMS *p) {
  kernel->function = p->func ? p->func : (CUfunction)p->kern;
  kernel->record = (KernelRecord){SHAPE_OF(p), .is_cooperative = kernel->record.is_cooperative,
                                  .unordered_kernels = kernel->record.unordered_kernels};
}

static bool add_kernel_node(GraphWork *work, CUgraphNode node, uint64_t unordered) {
  CUDA_KERNEL_NODE_PARAMS launch = {0};
  CUkernelNodeAttrValue cooperation = {0}, updates = {0};
  if (cuGraphKernelNodeGetParams(node, &launch))
    return false;
  cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &cooperation);
  cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE, &updates);
  if (updates.deviceUpdatableKernelNode.deviceUpdatable)
    report_unmodelled("graph nodes that a kernel can change", true);
  KernelNode kernel = {node, .record = {.is_cooperative = cooperation.cooperative != 0,
                                        .unordered_kernels = unordered}};
  set_launch(&kernel, &launch);
  PUSH(&runner.arena, work->kernels, kernel);
  return true;
}

static void check_edges(Arena *scratch, CUgraph graph) {
  size_t count = 0;
  cuGraphGetEdges_v2(graph, NULL, NULL, NULL, &count);
  CUgraphNode *ends = NEW_ARRAY(scratch, CUgraphNode, 2 * count);
  CUgraphEdgeData *edges = NEW_ARRAY(scratch, CUgraphEdgeData, count);
  bool starts_early = false;
  if (count && !cuGraphGetEdges_v2(graph, ends, ends + count, edges, &count))
    for (size_t i = 0; i < count; i++)
      starts_early |= edges[i].type || edges[i].from_port;
  if (starts_early)
    report_unmodelled(EARLY_LAUNCHES, false);
}

static void add_nodes(GraphWork *work, CUgraph graph, bool is_child) {
  WorkRecord *record = &work->record;
  Arena scratch = {0};
  size_t count = 0, roots = 0;
  cuGraphGetRootNodes(graph, NULL, &roots);
  cuGraphGetNodes(graph, NULL, &count);
  CUgraphNode *nodes = NEW_ARRAY(&scratch, CUgraphNode, count);
  if (count && cuGraphGetNodes(graph, nodes, &count)) {
    *record = (WorkRecord){.has_other_work = true};
    report_unmodelled("a graph whose nodes cannot be listed", true);
    count = 0;
  }
  check_edges(&scratch, graph);
  for (size_t i = 0; i < count; i++) {
    size_t dependents = 0;
    CUgraphNodeType type = type_of(nodes[i]);
    CUgraph child;
    cuGraphNodeGetDependentNodes_v2(nodes[i], NULL, NULL, &dependents);
    record->is_chain &= roots == 1 && dependents <= 1;
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
      record->has_other_work |= !add_kernel_node(
          work, nodes[i], runner.logs && !is_child ? unordered_kernels(nodes, count, nodes[i]) : 0);
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
               !cuGraphChildGraphNodeGetGraph(nodes[i], &child)) {
      add_nodes(work, child, true);
    } else if (type == CU_GRAPH_NODE_TYPE_MEMCPY || type == CU_GRAPH_NODE_TYPE_MEMSET) {
      record->has_transfers = true;
    } else if (type != CU_GRAPH_NODE_TYPE_EMPTY) {
      record->has_hidden_order = true;
      record->has_other_work |= type != CU_GRAPH_NODE_TYPE_EVENT_RECORD &&
                                type != CU_GRAPH_NODE_TYPE_MEM_ALLOC &&
                                type != CU_GRAPH_NODE_TYPE_MEM_FREE;
    }
    if (type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
      report_unmodelled("a graph's conditional nodes", true);
  }
  arena_free(&scratch);
}

// After an update from another graph, the program still names nodes as in the first.
void describe_graph(CUgraphExec executable, CUgraph graph, bool is_update) {
  pthread_mutex_lock(&runner.lock);
  GraphWork *work = NEW(&runner.arena, GraphWork);
  work->record.is_chain = true;
  add_nodes(work, graph, false);
  GraphWork **kept = (GraphWork **)map_slot(&runner.arena, &graphs_by_instance,
                                            (const void *)&executable, sizeof executable);
  for (size_t i = 0; is_update && *kept && i < (*kept)->kernels.count && i < work->kernels.count;
       i++) {
    work->kernels.items[i].node = (*kept)->kernels.items[i].node;
    work->kernels.items[i].is_disabled = (*kept)->kernels.items[i].is_disabled;
  }
  *kept = work;
  renew_graph_work(executable, work);
  pthread_mutex_unlock(&runner.lock);
}

// Most updates change only the arguments, which needs no word to the runner.
void update_kernel_node(CUgraphExec executable, CUgraphNode node,
                        const CUDA_KERNEL_NODE_PARAMS *launch, bool is_enabled) {
  pthread_mutex_lock(&runner.lock);
  GraphWork *work = map_get(&graphs_by_instance, (const void *)&executable, sizeof executable);
  bool is_known = false;
  for (size_t i = 0; work && i < work->kernels.count; i++) {
    KernelNode *kernel = &work->kernels.items[i], old = *kernel;
    if (kernel->node != node)
      continue;
    is_known = true;
    if (launch)
      set_launch(kernel, launch);
    else
      kernel->is_disabled = !is_enabled;
    if (kernel->function != old.function || kernel->is_disabled != old.is_disabled ||
        memcmp(&kernel->record, &old.record, sizeof old.record) != 0)
      renew_graph_work(executable, work);
  }
  if (launch && !is_known)
    report_unmodelled("an update of a node that was not seen", true);
  pthread_mutex_unlock(&runner.lock);
}
