// The sync is in the override of an object that the kernel makes.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
struct Stage { __device__ virtual void run() = 0; };
struct Exchange : Stage { __device__ void run() override { cg::this_grid().sync(); } };
__device__ void drive(Stage &s) { s.run(); }
__global__ void step() { Exchange e; drive(e); }
void run() { step<<<4, 32>>>(); } // expect: grid-sync-launch
