// Only the instantiation for the whole grid syncs it, and that one is launched plainly too.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

template <bool WholeGrid> __global__ void mirror(float *x) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const float v = x[gridDim.x * blockDim.x - 1 - i];
  if constexpr (WholeGrid) cg::this_grid().sync();
  else __syncthreads();
  x[i] = v;
}

void mirror_small(float *x) { mirror<false><<<1, 256>>>(x); }
void mirror_large(float *x) { mirror<true><<<8, 256>>>(x); } // expect: grid-sync-launch
