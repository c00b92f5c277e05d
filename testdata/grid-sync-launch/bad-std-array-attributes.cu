// The attributes are in a std::array, and the count leaves out the last.
#include <array>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step() { cg::this_grid().sync(); }
int main() {
  std::array<cudaLaunchAttribute, 2> attributes{};
  attributes[0].id = cudaLaunchAttributePriority;
  attributes[1].id = cudaLaunchAttributeCooperative;
  attributes[1].val.cooperative = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = 4;
  config.blockDim = 32;
  config.attrs = attributes.data();
  config.numAttrs = attributes.size() - 1;
  cudaLaunchKernelEx(&config, step); // expect: grid-sync-launch
}
