// Executable graphs. Each launch submits copies of the nodes.
#include "verifier/sim/runtime/runtime.h"

typedef struct CUgraphExec_st {
  TaskGraph *graph;
  Task *last; // The end of its latest launch: an instance never overlaps itself.
} Instance;

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *instance, cudaGraph_t graph,
                                 unsigned long long flags) {
  (void)flags;
  enter();
  *instance = NEW(&arena, Instance);
  (*instance)->graph = clone_graph(graph);
  return leave(cudaSuccess);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *instance, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(instance, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  return LOCKED(instance ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *launch) {
  Tasks nodes = instance->graph->nodes;
  return node->index < nodes.count ? cudaGraphKernelNodeSetParams(nodes.items[node->index], launch)
                                   : LOCKED(cudaErrorInvalidValue);
}

// Other edges are let through: a program that is refused goes on to instantiate the same graph.
static cudaGraphExecUpdateResultInfo objection_to_update(Tasks old, Tasks new) {
  if (old.count != new.count)
    return (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateErrorTopologyChanged};
  for (size_t i = 0; i < new.count; i++) {
    if (old.items[i]->kind != new.items[i]->kind)
      return (cudaGraphExecUpdateResultInfo){cudaGraphExecUpdateErrorNodeTypeChanged,
                                             .errorNode = new.items[i]};
    if (old.items[i]->record.record.is_cooperative != new.items[i]->record.record.is_cooperative)
      return (cudaGraphExecUpdateResultInfo){cudaGraphExecUpdateErrorAttributesChanged,
                                             .errorNode = new.items[i]};
  }
  return (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateSuccess};
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *outcome) {
  enter();
  *outcome = objection_to_update(visible_nodes(instance->graph), visible_nodes(graph));
  if (!outcome->result)
    instance->graph = clone_graph(graph);
  return leave(outcome->result ? cudaErrorGraphExecUpdateFailure : cudaSuccess);
}

typedef struct {
  const TaskGraph *graph;
  Task *begin, **copies;
} GraphLaunch;

static Task launch_graph(const TaskGraph *graph, Task *begin);

static Task *submit_node(Task task, const void *node) {
  task.event = node;
  tell_node(&task, node);
  return submit(task);
}

static Task *launch_node(GraphLaunch *launch, size_t index, size_t depth) {
  if (launch->copies[index])
    return launch->copies[index];
  if (depth > launch->graph->nodes.count)
    lack("graphs with a cycle");
  const Task *node = launch->graph->nodes.items[index];
  Task task = *node;
  task.after = (Tasks){0};
  PUSH(&arena, task.after, launch->begin);
  EACH (earlier, node->after) {
    Task *copy = launch_node(launch, (*earlier)->index, depth + 1);
    PUSH(&arena, task.after, copy);
  }
  Task *copy = submit_node(task, node);
  return launch->copies[index] =
             node->child ? submit_node(launch_graph(node->child, copy), node->child) : copy;
}

// Returns a join that follows all of it, and is yet to be submitted.
static Task launch_graph(const TaskGraph *graph, Task *begin) {
  Arena scratch = {0};
  GraphLaunch launch = {graph, begin, NEW_ARRAY(&scratch, Task *, graph->nodes.count)};
  Task end = {.kind = TASK_JOIN};
  PUSH(&arena, end.after, begin);
  for (size_t i = 0; i < graph->nodes.count; i++) {
    Task *copy = launch_node(&launch, i, 0);
    PUSH(&arena, end.after, copy);
  }
  arena_free(&scratch);
  return end;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
  enter();
  if (stream_of(stream)->capture)
    lack("the capture of a graph's launch");
  Task begin = {.kind = TASK_JOIN};
  if (instance->last)
    PUSH(&arena, begin.after, instance->last);
  Task *first = enqueue(stream, begin);
  first->event = instance;
  OrderRecord order = order_for(STREAM_GETS_WORK, stream_of(stream), instance);
  tell_order(order);
  Task end = launch_graph(instance->graph, first);
  EACH (node, end.after)
    tell_order(order_for(STREAM_AWAITS_EVENT, stream_of(stream), (*node)->event));
  tell_order(order);
  instance->last = enqueue(stream, end);
  return leave(cudaSuccess);
}
