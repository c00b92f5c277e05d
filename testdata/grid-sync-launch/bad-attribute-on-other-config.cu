// The cooperative attribute is set on a configuration that this launch does not use.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step() { cg::this_grid().sync(); }
int main() {
  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  cudaLaunchConfig_t plain;
  memset(&plain, 0, sizeof plain);
  plain.gridDim = 4;
  plain.blockDim = 32;
  cudaLaunchConfig_t cooperative = plain;
  cooperative.attrs = &attribute;
  cooperative.numAttrs = 1;
  cudaLaunchKernelEx(&cooperative, step);
  cudaLaunchKernelEx(&plain, step); // expect: grid-sync-launch
}
