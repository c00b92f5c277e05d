// A global pointer is set in one function and launched in another.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step(int) { cg::this_grid().sync(); }
static const void *chosen;
static void choose() { chosen = (const void *)step; }
int main() {
  choose();
  int n = 0; void *args[] = {&n};
  cudaLaunchKernel(chosen, 4, 32, args, 0, nullptr); // expect: grid-sync-launch
}
