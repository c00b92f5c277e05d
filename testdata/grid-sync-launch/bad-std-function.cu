// A timing helper calls the lambda that launches.
#include <functional>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step(int *p) { cg::grid_group g = cg::this_grid(); p[g.thread_rank()]++; cg::sync(g); }
static void timed(const std::function<void()> &run) { for (int i = 0; i < 3; i++) run(); }
int main() {
  int *p; cudaMalloc(&p, 1024);
  timed([&] { step<<<4, 32>>>(p); }); // expect: grid-sync-launch
}
