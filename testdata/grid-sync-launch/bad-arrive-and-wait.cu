// The split barrier needs a cooperative launch as much as `sync` does.
#include <cooperative_groups.h>
#include <utility>

__global__ void overlap(float *halo, float *interior) {
  auto grid = cooperative_groups::this_grid();
  const auto i = grid.thread_rank();
  halo[i] = i;
  auto token = grid.barrier_arrive();
  interior[i] *= 2;
  grid.barrier_wait(std::move(token));
  interior[i] += halo[(i + 1) % grid.size()];
}

void step(float *halo, float *interior, cudaStream_t stream) {
  overlap<<<8, 128, 0, stream>>>(halo, interior); // expect: grid-sync-launch
}
