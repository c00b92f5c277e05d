// A graph's nodes are tasks that never run.
#include "verifier/sim/runtime/runtime.h"

Task *add_node(TaskGraph *graph, Task task) {
  Task *node = NEW(&arena, Task);
  *node = task;
  node->index = graph->nodes.count;
  node->step.stack = node->step.stack ? node->step.stack : current_stack();
  PUSH(&arena, graph->nodes, node);
  return node;
}

TaskGraph *clone_graph(const TaskGraph *graph) {
  TaskGraph *clone = NEW(&arena, TaskGraph);
  clone->origin = graph->origin;
  EACH (node, graph->nodes)
    add_node(clone, **node)->after = (Tasks){0};
  EACH (node, graph->nodes)
    EACH (earlier, (*node)->after)
      PUSH(&arena, clone->nodes.items[(*node)->index]->after,
           clone->nodes.items[(*earlier)->index]);
  return clone;
}

Tasks visible_nodes(const TaskGraph *graph) {
  Tasks nodes = {0};
  EACH (node, graph->nodes)
    if ((*node)->kind != TASK_JOIN || (*node)->child || !graph->origin)
      PUSH(&arena, nodes, *node);
  return nodes;
}

// It ends the call that made the task.
static cudaError_t leave_with_node(cudaError_t status, cudaGraphNode_t *node, TaskGraph *graph,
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
  *graph = NEW(&arena, TaskGraph);
  return leave(cudaSuccess);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return LOCKED(graph ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
  enter();
  *clone = clone_graph(graph);
  return leave(cudaSuccess);
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *earlier, size_t count,
                                       cudaGraph_t child) {
  enter();
  return leave_with_node(cudaSuccess, node, graph, earlier, count,
                         (Task){TASK_JOIN, .child = clone_graph(child)});
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *earlier, size_t count) {
  enter();
  return leave_with_node(cudaSuccess, node, graph, earlier, count, (Task){.kind = TASK_JOIN});
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *earlier, size_t count,
                                     struct cudaMemAllocNodeParams *wanted) {
  enter();
  give_to_graph(wanted->dptr = reserve_memory(wanted->bytesize, false));
  return leave_with_node(wanted->dptr ? cudaSuccess : cudaErrorMemoryAllocation, node, graph,
                         earlier, count, (Task){.kind = TASK_JOIN});
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *earlier, size_t count, void *pointer) {
  (void)pointer;
  return cudaGraphAddEmptyNode(node, graph, earlier, count);
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *earlier, size_t count,
                                   const struct cudaKernelNodeParams *launch) {
  enter();
  Task task = {0};
  cudaError_t status = prepare_launch("cudaGraphLaunch", launch, (KernelRecord){0}, &task);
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
  cudaError_t status = prepare_transfer(copy_of_rows(to, size, from, size, size, 1), &task);
  return leave_with_node(status, node, graph, earlier, count, task);
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *earlier, size_t count,
                                   const struct cudaMemcpy3DParms *copy) {
  enter();
  Task task = {0};
  cudaError_t status = prepare_transfer(copy_of_box(copy), &task);
  return leave_with_node(status, node, graph, earlier, count, task);
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *earlier, size_t count,
                                   const struct cudaMemsetParams *fill) {
  enter();
  Task task = {0};
  TaskTransfer rows = {{fill->dst, .pitch = fill->pitch},
                       .extent = {fill->width * fill->elementSize, fill->height, 1},
                       .pattern = fill->value,
                       .pattern_size = fill->elementSize};
  bool is_sound = fill->elementSize == 1 || fill->elementSize == 2 || fill->elementSize == 4;
  cudaError_t status = is_sound ? prepare_transfer(rows, &task) : cudaErrorInvalidValue;
  return leave_with_node(status, node, graph, earlier, count, task);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData *edges,
#endif
                                     size_t count) {
  enter();
#if CUDART_VERSION >= 13000
  for (size_t i = 0; edges && i < count; i++)
    if (edges[i].type || edges[i].from_port)
      note_unmodelled(EARLY_LAUNCHES);
#endif
  for (size_t i = 0; i < count; i++)
    PUSH(&arena, to[i]->after, from[i]);
  return leave(graph ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue *value) {
  enter();
  if (node->kind != TASK_KERNEL)
    return leave(cudaErrorInvalidValue);
  apply_attribute(id, value, &node->record.record);
  return leave(refuse_unless_it_fits(node));
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaKernelNodeParams *launch) {
  return LOCKED(node->kind == TASK_KERNEL
                    ? prepare_launch("cudaGraphLaunch", launch, node->record.record, node)
                    : cudaErrorInvalidValue);
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node,
                                         struct cudaKernelNodeParams *launch) {
  enter();
  if (node->kind != TASK_KERNEL)
    return leave(cudaErrorInvalidValue);
  const KernelFacts *facts = node->kernel->facts;
  const uint32_t *grid = node->record.record.grid, *block = node->record.record.block;
  *launch = (struct cudaKernelNodeParams){(void *)node->kernel->on_host,
                                          {grid[0], grid[1], grid[2]},
                                          {block[0], block[1], block[2]},
                                          node->record.dynamic_shared,
                                          .kernelParams =
                                              NEW_ARRAY(&arena, void *, facts->parameter_count)};
  for (uint32_t i = 0; i < facts->parameter_count; i++)
    launch->kernelParams[i] = (char *)node->parameters + facts->parameters[i].offset;
  return leave(cudaSuccess);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type) {
  static const enum cudaGraphNodeType types[] = {[TASK_JOIN] = cudaGraphNodeTypeEmpty,
                                                 [TASK_KERNEL] = cudaGraphNodeTypeKernel,
                                                 [TASK_COPY] = cudaGraphNodeTypeMemcpy,
                                                 [TASK_FILL] = cudaGraphNodeTypeMemset,
                                                 [TASK_CALL] = cudaGraphNodeTypeHost};
  *type = node->child ? cudaGraphNodeTypeGraph : types[node->kind];
  return LOCKED(cudaSuccess);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  enter();
  Tasks visible = visible_nodes(graph);
  for (size_t i = 0; nodes && i < *count; i++)
    nodes[i] = i < visible.count ? visible.items[i] : NULL;
  *count = nodes && *count < visible.count ? *count : visible.count;
  return leave(cudaSuccess);
}
