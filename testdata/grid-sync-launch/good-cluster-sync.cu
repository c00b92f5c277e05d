// A cluster's barrier needs no cooperative launch.
// flags: -arch=sm_90
#include <cooperative_groups.h>

__global__ void __cluster_dims__(2, 1, 1) swap_halves(int *a) {
  auto cluster = cooperative_groups::this_cluster();
  const int v = a[cluster.thread_rank() ^ blockDim.x];
  cluster.barrier_wait(cluster.barrier_arrive());
  a[cluster.thread_rank()] = v;
  cluster.sync();
}

void run(int *a) { swap_halves<<<2, 64>>>(a); }
// gap: hand-off
