// The plain launch gets the instantiation that syncs a block, and the other is cooperative.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

struct OneBlock { static __device__ auto group() { return cg::this_thread_block(); } };
struct AllBlocks { static __device__ auto group() { return cg::this_grid(); } };

template <class Scope> __global__ void mirror(float *x) {
  auto g = Scope::group();
  const float v = x[g.size() - 1 - g.thread_rank()];
  g.sync();
  x[g.thread_rank()] = v;
}

void run(float *x, bool large) {
  void *args[] = {&x};
  if (large) cudaLaunchCooperativeKernel((void *)mirror<AllBlocks>, 4, 256, args);
  else mirror<OneBlock><<<1, 256>>>(x);
}
