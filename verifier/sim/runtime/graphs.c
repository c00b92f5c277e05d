// A graph's nodes are tasks that never run. Each launch submits copies of them.
#include "verifier/sim/runtime/runtime.h"

typedef struct CUgraphExec_st {
  VEC(Task) nodes;
  Task *last; // The end of its latest launch: an instance never overlaps itself.
} Instance;

Task *add_node(Graph *graph, Task task) {
  Task *node = NEW(&arena, Task);
  *node = task;
  node->index = graph->nodes.count;
  PUSH(&arena, graph->nodes, node);
  return node;
}

// It ends the call that made the task.
static cudaError_t leave_with_node(cudaError_t status, cudaGraphNode_t *node, Graph *graph,
                                   const cudaGraphNode_t *earlier, size_t count, Task task) {
  for (size_t i = 0; i < count; i++)
    PUSH(&arena, task.after, earlier[i]);
  if (!status)
    *node = add_node(graph, task);
  return leave(status);
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
  (void)flags;
  enter();
  *graph = NEW(&arena, Graph);
  return leave(cudaSuccess);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return LOCKED(graph ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  return LOCKED(instance ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *earlier, size_t count) {
  enter();
  return leave_with_node(cudaSuccess, node, graph, earlier, count, (Task){.kind = TASK_JOIN});
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *earlier, size_t count,
                                   const struct cudaKernelNodeParams *launch) {
  enter();
  Task task = {0};
  cudaError_t status = prepare_launch("cudaGraphLaunch", launch, false, &task);
  return leave_with_node(status, node, graph, earlier, count, task);
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *earlier, size_t count,
                                 const struct cudaHostNodeParams *call) {
  enter();
  run_in_background();
  return leave_with_node(cudaSuccess, node, graph, earlier, count,
                         (Task){TASK_CALL, .function = call->fn, .data = call->userData});
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *earlier, size_t count, void *to,
                                     const void *from, size_t size, enum cudaMemcpyKind kind) {
  (void)kind;
  enter();
  Task task = {0};
  cudaError_t status =
      prepare_transfer(TASK_COPY, (Transfer){to, from, .width = size, .height = 1}, &task);
  return leave_with_node(status, node, graph, earlier, count, task);
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *earlier, size_t count,
                                   const struct cudaMemcpy3DParms *copy) {
  enter();
  if (copy->srcArray || copy->dstArray || copy->extent.depth > 1 || copy->srcPos.z ||
      copy->dstPos.z)
    lack("copies of arrays and in three dimensions");
  Task task = {0};
  Transfer rows = {(char *)copy->dstPtr.ptr + copy->dstPos.y * copy->dstPtr.pitch + copy->dstPos.x,
                   (char *)copy->srcPtr.ptr + copy->srcPos.y * copy->srcPtr.pitch + copy->srcPos.x,
                   copy->dstPtr.pitch,
                   copy->srcPtr.pitch,
                   copy->extent.width,
                   .height = copy->extent.height};
  cudaError_t status = prepare_transfer(TASK_COPY, rows, &task);
  return leave_with_node(status, node, graph, earlier, count, task);
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *earlier, size_t count,
                                   const struct cudaMemsetParams *fill) {
  enter();
  Task task = {0};
  Transfer rows = {fill->dst,
                   NULL,
                   fill->pitch,
                   fill->elementSize,
                   fill->width * fill->elementSize,
                   fill->height,
                   .pattern = fill->value};
  bool is_sound = fill->elementSize == 1 || fill->elementSize == 2 || fill->elementSize == 4;
  cudaError_t status = is_sound ? prepare_transfer(TASK_FILL, rows, &task) : cudaErrorInvalidValue;
  return leave_with_node(status, node, graph, earlier, count, task);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to,
#if CUDART_VERSION >= 13000
                                     __attribute__((unused)) const cudaGraphEdgeData *edges,
#endif
                                     size_t count) {
  enter();
  for (size_t i = 0; i < count; i++)
    PUSH(&arena, to[i]->after, from[i]);
  return leave(graph ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue *value) {
  enter();
  if (node->kind != TASK_KERNEL)
    return leave(cudaErrorInvalidValue);
  apply_attribute(id, value, &node->record.record.is_cooperative);
  return leave(refuse_unless_it_fits(node));
}

// The joins that stand for a capture's events are no nodes to the program.
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  enter();
  size_t found = 0;
  EACH (node, graph->nodes) {
    if (((*node)->kind == TASK_JOIN && graph->origin) || (nodes && found == *count))
      continue;
    if (nodes)
      nodes[found] = *node;
    found++;
  }
  *count = found;
  return leave(cudaSuccess);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *instance, cudaGraph_t graph,
                                 unsigned long long flags) {
  (void)flags;
  enter();
  *instance = NEW(&arena, Instance);
  EACH (node, graph->nodes)
    PUSH(&arena, (*instance)->nodes, **node);
  return leave(cudaSuccess);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *instance, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(instance, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *launch) {
  enter();
  if (node->index >= instance->nodes.count || node->kind != TASK_KERNEL)
    return leave(cudaErrorInvalidValue);
  Task *own = &instance->nodes.items[node->index];
  return leave(prepare_launch("cudaGraphLaunch", launch, own->record.record.is_cooperative, own));
}

typedef struct {
  const Instance *instance;
  Task *begin, **copies;
} GraphLaunch;

static Task *launch_node(GraphLaunch *launch, size_t index, size_t depth) {
  if (launch->copies[index])
    return launch->copies[index];
  if (depth > launch->instance->nodes.count)
    lack("graphs with a cycle");
  const Task *node = &launch->instance->nodes.items[index];
  Task task = *node;
  task.after = (Tasks){0};
  PUSH(&arena, task.after, launch->begin);
  EACH (earlier, node->after) {
    Task *copy = launch_node(launch, (*earlier)->index, depth + 1);
    PUSH(&arena, task.after, copy);
  }
  return launch->copies[index] = submit(task);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
  enter();
  if (stream_of(stream)->capture)
    lack("the capture of a graph's launch");
  Arena scratch = {0};
  Task begin = {.kind = TASK_JOIN}, end = {.kind = TASK_JOIN};
  if (instance->last)
    PUSH(&arena, begin.after, instance->last);
  GraphLaunch launch = {instance, enqueue(stream, begin),
                        NEW_ARRAY(&scratch, Task *, instance->nodes.count)};
  for (size_t i = 0; i < instance->nodes.count; i++) {
    Task *copy = launch_node(&launch, i, 0);
    PUSH(&arena, end.after, copy);
  }
  instance->last = enqueue(stream, end);
  arena_free(&scratch);
  return leave(cudaSuccess);
}
