// flags: --extended-lambda
// The sync is in a lambda that the host hands to a generic kernel.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
template <class F> __global__ void each(F f) { f(blockIdx.x); }
int main() {
  int *p; cudaMalloc(&p, 64);
  each<<<4, 32>>>([=] __device__(int b) { p[b] = 1; cg::this_grid().sync(); }); // expect: grid-sync-launch
}
