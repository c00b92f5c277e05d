// A cluster dimension does not make a launch cooperative.
// flags: -arch=sm_90
#include "shift_kernel.cuh"

void shift_in_clusters(int *cells) {
  cudaLaunchAttribute cluster;
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim.x = 2;
  cluster.val.clusterDim.y = cluster.val.clusterDim.z = 1;
  cudaLaunchConfig_t config{};
  config.gridDim.x = 8, config.gridDim.y = config.gridDim.z = 1;
  config.blockDim = {64, 1, 1};
  config.attrs = &cluster;
  config.numAttrs = 1;
  cudaLaunchKernelEx(&config, shift, cells); // expect: grid-sync-launch
}
