// The sync is inside a recursive function.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__device__ void halve(cg::grid_group g, int n) { if (n < 2) return; g.sync(); halve(g, n / 2); }
__global__ void sort(int n) { halve(cg::this_grid(), n); }
void run(int n) { sort<<<4, 32>>>(n); } // expect: grid-sync-launch
