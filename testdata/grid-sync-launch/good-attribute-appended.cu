// A builder appends the cooperative attribute after another one, and counts both.
#include "shift_kernel.cuh"

class LaunchBuilder {
  cudaLaunchAttribute attrs_[4] = {};
  unsigned count_ = 0;

  cudaLaunchAttributeValue &add(cudaLaunchAttributeID id) {
    attrs_[count_].id = id;
    return attrs_[count_++].val;
  }

public:
  LaunchBuilder &priority(int p) { add(cudaLaunchAttributePriority).priority = p; return *this; }
  LaunchBuilder &cooperative() { add(cudaLaunchAttributeCooperative).cooperative = 1; return *this; }
  template <class Kernel, class... Args> void run(Kernel kernel, Args... args) {
    cudaLaunchConfig_t config{dim3(2), dim3(64), 0, nullptr, attrs_, count_};
    cudaLaunchKernelEx(&config, kernel, args...);
  }
};

void shift_cells(int *cells) { LaunchBuilder().priority(0).cooperative().run(shift, cells); }
