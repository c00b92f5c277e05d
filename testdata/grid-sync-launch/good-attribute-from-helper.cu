// Helpers build the attribute and the configuration, and return them by value.
#include <vector>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step() { cg::this_grid().sync(); }
static cudaLaunchAttribute together() { cudaLaunchAttribute a{}; a.id = cudaLaunchAttributeCooperative; a.val.cooperative = true; return a; }
static cudaLaunchConfig_t shaped() {
  static cudaLaunchAttribute attribute = together();
  return {dim3(4), dim3(32), 0, nullptr, &attribute, 1};
}
int main() {
  auto config = shaped();
  cudaLaunchKernelEx(&config, step);
  std::vector<cudaLaunchAttribute> list{together()};
  config.attrs = list.data();
  config.numAttrs = (unsigned)list.size();
  cudaLaunchKernelEx(&config, step);
  cudaLaunchAttribute direct[] = {{cudaLaunchAttributeCooperative, {}, {.cooperative = 1}}};
  config.attrs = direct;
  config.numAttrs = sizeof direct / sizeof *direct;
  cudaLaunchKernelEx(&config, step);
}
