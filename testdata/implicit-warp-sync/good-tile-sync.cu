// A tile's sync orders its lanes.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void rotate(int *values) {
  __shared__ int cells[128];
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  cells[threadIdx.x] = values[blockIdx.x * 128 + threadIdx.x];
  tile.sync();
  values[blockIdx.x * 128 + threadIdx.x] = cells[threadIdx.x ^ 15];
}
void run(int *values) { rotate<<<4, 128>>>(values); }
