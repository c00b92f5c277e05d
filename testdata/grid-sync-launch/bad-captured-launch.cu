// Capturing a plain launch into a graph does not make it cooperative.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step(int n) { auto grid = cg::this_grid(); for (int i = 0; i < n; i++) grid.sync(); }
int main(int argc, char **) {
  cudaStream_t s; cudaGraph_t graph;
  cudaStreamCreate(&s);
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  step<<<4, 32, 0, s>>>(argc); // expect: grid-sync-launch
  cudaStreamEndCapture(s, &graph);
}
