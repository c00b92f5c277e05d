// The helper takes any `thread_group`, and this kernel hands it the grid.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__device__ void rotate(const cg::thread_group &g, int *ring) {
  const int next = ring[(g.thread_rank() + 1) % g.size()];
  g.sync();
  ring[g.thread_rank()] = next;
}

__global__ void rotate_block(int *ring) { rotate(cg::this_thread_block(), ring); }
__global__ void rotate_grid(int *ring) { rotate(cg::this_grid(), ring); }

void rotate_both(int *small, int *large) {
  rotate_block<<<1, 64>>>(small);
  rotate_grid<<<4, 64>>>(large); // expect: grid-sync-launch
}
