// The launcher's cooperative() is never called.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void step(int) { cg::this_grid().sync(); }
class Launcher {
  cudaLaunchConfig_t config_{};
  cudaLaunchAttribute attributes_[4]{};
public:
  Launcher(int blocks, int threads) { config_.gridDim = blocks; config_.blockDim = threads; config_.attrs = attributes_; }
  Launcher &priority(int p) { auto &a = attributes_[config_.numAttrs++]; a.id = cudaLaunchAttributePriority; a.val.priority = p; return *this; }
  Launcher &cooperative() { auto &a = attributes_[config_.numAttrs++]; a.id = cudaLaunchAttributeCooperative; a.val.cooperative = 1; return *this; }
  template <class... P, class... A> void run(void (*k)(P...), A &&...a) { cudaLaunchKernelEx(&config_, k, a...); } // expect: grid-sync-launch
};
int main() { Launcher(4, 32).priority(0).run(step, 1); }
