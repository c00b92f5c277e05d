// The graph's kernel node never gets the cooperative attribute.
// confirm: launch-failure grid-sync-launch
#include "shift_kernel.cuh"

int main() {
  int *cells;
  cudaMalloc(&cells, 128 * sizeof(int));
  void *args[] = {&cells};
  cudaKernelNodeParams params = {};
  params.func = (void *)shift;
  params.gridDim = dim3(2);
  params.blockDim = dim3(64);
  params.kernelParams = args;

  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t exec;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params); // expect: grid-sync-launch
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, 0);
  return cudaDeviceSynchronize() != cudaSuccess;
}
