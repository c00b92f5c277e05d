// The wrapper takes the kernel as a template argument.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
template <int N> __global__ void step(int *) { if (N > 1) cg::this_grid().sync(); }
template <auto Kernel, class... A> void launch(A... a) { Kernel<<<4, 32>>>(a...); } // expect: grid-sync-launch
int main() { launch<step<1>>(nullptr); launch<step<2>>(nullptr); }
