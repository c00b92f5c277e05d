// One run-time flag picks the launch and tells the kernel whether to sync.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
struct Params { int *data; bool whole_grid; };
__global__ void step(Params p) { if (p.whole_grid) cg::this_grid().sync(); else __syncthreads(); }
int main(int argc, char **) {
  Params p{nullptr, argc > 1};
  void *args[] = {&p};
  if (p.whole_grid) cudaLaunchCooperativeKernel((void *)step, 4, 32, args);
  else step<<<4, 32>>>(p);
}
