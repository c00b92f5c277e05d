// An `assert` on `is_valid()` is no way round the sync.
#include <assert.h>
#include <cooperative_groups.h>

__device__ void checked_sync() {
  cooperative_groups::grid_group g = cooperative_groups::this_grid();
  assert(g.is_valid() && "needs a cooperative launch");
  g.sync();
}

__global__ void publish(int *value, int *out) {
  if (blockIdx.x + threadIdx.x == 0) *value = 9;
  checked_sync();
  out[blockIdx.x * blockDim.x + threadIdx.x] = *value;
}

void run(int *value, int *out) {
  publish<<<3, 32>>>(value, out); // expect: grid-sync-launch
}
