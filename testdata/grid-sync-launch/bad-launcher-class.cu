// A launch wrapper forwards every kernel to `<<<>>>`.
// confirm: launch-failure grid-sync-launch
#include "shift_kernel.cuh"

struct Launcher {
  dim3 grid, block;

  template <class... Params, class... Args> void operator()(void (*kernel)(Params...), Args... args) const {
    kernel<<<grid, block>>>(args...); // expect: grid-sync-launch
  }
};

int main() {
  int *cells;
  cudaMalloc(&cells, 128 * sizeof(int));
  const Launcher launch{4, 32};
  launch(shift, cells);
  return cudaDeviceSynchronize() != cudaSuccess;
}
