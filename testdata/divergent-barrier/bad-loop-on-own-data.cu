// Each thread's own data says how often it meets the others.
#include <cooperative_groups.h>
__global__ void settle(float *values) {
  auto block = cooperative_groups::this_thread_block();
  float own = values[blockIdx.x * blockDim.x + threadIdx.x];
  while (own > 1) {
    own /= 2;
    block.sync(); // expect: divergent-barrier
  }
  values[blockIdx.x * blockDim.x + threadIdx.x] = own;
}
