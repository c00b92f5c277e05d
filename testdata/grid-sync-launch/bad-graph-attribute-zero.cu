// The node's cooperative attribute is set to zero.
#include "shift_kernel.cuh"

void add_shift(cudaGraph_t graph, int *cells) {
  void *args[] = {&cells};
  const cudaKernelNodeParams params{(void *)shift, dim3(2), dim3(64), 0, args, nullptr};
  cudaGraphNode_t node;
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params); // expect: grid-sync-launch
  cudaKernelNodeAttrValue value{};
  value.cooperative = 0;
  cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributeCooperative, &value);
}
