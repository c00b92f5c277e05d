// `__syncthreads` orders memory within the block, and the next holder is another block.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void add_rows(float *sum, const float *rows, int *lock) {
  cg::thread_block block = cg::this_thread_block();
  const unsigned col = block.thread_rank();
  if (col == 0) while (atomicCAS(lock, 0, 1) != 0) {}
  block.sync();
  sum[col] += rows[blockIdx.x * block.size() + col]; // expect: lock-fence
  block.sync();
  if (col == 0) atomicExch(lock, 0);
}
