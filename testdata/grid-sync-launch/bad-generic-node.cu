// The kernel node is added through the generic graph call.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step() { cg::this_grid().sync(); }
int main() {
  cudaGraph_t graph; cudaGraphNode_t node;
  cudaGraphCreate(&graph, 0);
  cudaGraphNodeParams params = {cudaGraphNodeTypeKernel};
  params.kernel.func = (void *)step;
  params.kernel.gridDim = dim3(4);
  params.kernel.blockDim = dim3(32);
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &params); // expect: grid-sync-launch
}
