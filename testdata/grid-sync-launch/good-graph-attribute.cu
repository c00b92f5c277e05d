// The node gets the cooperative attribute after it is added.
#include "shift_kernel.cuh"

cudaGraphNode_t add_shift(cudaGraph_t graph, int *cells) {
  void *args[] = {&cells};
  cudaKernelNodeParams params{};
  params.func = reinterpret_cast<void *>(shift);
  params.gridDim = 2;
  params.blockDim = 64;
  params.kernelParams = args;
  cudaGraphNode_t node;
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params);

  cudaLaunchAttributeValue on{};
  on.cooperative = 1;
  cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributeCooperative, &on);
  return node;
}
