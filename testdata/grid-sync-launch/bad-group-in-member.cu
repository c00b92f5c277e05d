// The grid is kept in a member of the base type.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
struct Solver {
  cg::thread_group team;
  __device__ explicit Solver(cg::thread_group g) : team(g) {}
  __device__ void round(int *p) { p[team.thread_rank()]++; team.sync(); }
};
__global__ void solve(int *p) { Solver s(cg::this_grid()); s.round(p); }
int main() { int *p; cudaMalloc(&p, 1024); solve<<<4, 32>>>(p); } // expect: grid-sync-launch
