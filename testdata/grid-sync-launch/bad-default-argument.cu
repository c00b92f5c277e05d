// The wrapper is cooperative only on request, and the caller leaves the default.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step(int) { cg::this_grid().sync(); }
template <class K> void launch(K kernel, int arg, bool cooperative = false) {
  void *args[] = {&arg};
  if (cooperative) cudaLaunchCooperativeKernel((void *)kernel, 4, 32, args);
  else cudaLaunchKernel((void *)kernel, 4, 32, args, 0, nullptr); // expect: grid-sync-launch
}
int main() { launch(step, 1, true); launch(step, 2); }
