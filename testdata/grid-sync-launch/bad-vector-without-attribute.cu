// The vector of attributes gets only a priority.
#include <vector>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step() { cg::this_grid().sync(); }
void run() {
  std::vector<cudaLaunchAttribute> list;
  cudaLaunchAttribute a{};
  a.id = cudaLaunchAttributePriority;
  list.push_back(a);
  cudaLaunchConfig_t config{dim3(4), dim3(32), 0, nullptr, list.data(), (unsigned)list.size()};
  cudaLaunchKernelEx(&config, step); // expect: grid-sync-launch
}
int main() { run(); }
