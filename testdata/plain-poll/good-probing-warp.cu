// The tile looks for an empty slot, and a CAS settles who gets it.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void insert(int *slots, const int *keys, unsigned size) {
  auto tile = cg::tiled_partition<4>(cg::this_thread_block());
  int key = keys[(blockIdx.x * blockDim.x + threadIdx.x) / 4];
  unsigned at = (key * 4 + tile.thread_rank()) % size;
  while (true) {
    int seen = slots[at];
    if (tile.any(seen == key)) return;
    unsigned empty = tile.ballot(seen == -1);
    if (empty) {
      int first = __ffs(empty) - 1;
      int has_won = tile.thread_rank() == first ? atomicCAS(&slots[at], -1, key) == -1 : 0;
      if (tile.shfl(has_won, first)) return;
    } else {
      at = (at + 4) % size;
    }
  }
}
