// The kernel passes the function that syncs by pointer.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__device__ void whole_grid() { cg::this_grid().sync(); }
__device__ void phases(int *p, void (*between)()) { p[0] = 1; between(); p[1] = 1; }
__global__ void step(int *p) { phases(p, whole_grid); }
void run(int *p) { step<<<4, 32>>>(p); } // expect: grid-sync-launch
