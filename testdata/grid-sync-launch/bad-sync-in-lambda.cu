// A lambda in the time loop syncs the grid, and a macro makes the plain launch.
#include <cooperative_groups.h>
#define LAUNCH_1D(kernel, n, ...) kernel<<<((n) + 255) / 256, 256>>>(__VA_ARGS__)

template <class F> __device__ void repeat(int times, F f) {
  for (int t = 0; t < times; t++) f();
}

__global__ void diffuse(float *u, int n, int steps) {
  const auto grid = cooperative_groups::this_grid();
  const int i = grid.thread_rank();
  repeat(steps, [&] {
    const float mean = i > 0 && i < n - 1 ? (u[i - 1] + u[i + 1]) / 2 : 0;
    grid.sync();
    if (i < n) u[i] = mean;
    grid.sync();
  });
}

void solve(float *u, int n) {
  LAUNCH_1D(diffuse, n, u, n, 100); // expect: grid-sync-launch
}
