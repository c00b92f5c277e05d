// The other block may have exited when its shared memory is read.
// flags: -arch=sm_90
#include <cooperative_groups.h>

__global__ void __cluster_dims__(2, 1, 1) swap(int *values) {
  __shared__ int own;
  auto cluster = cooperative_groups::this_cluster();
  if (threadIdx.x == 0) own = values[blockIdx.x];
  cluster.sync();
  if (threadIdx.x == 0) values[blockIdx.x] = *cluster.map_shared_rank(&own, cluster.block_rank() ^ 1); // expect: cluster-lifetime
}
