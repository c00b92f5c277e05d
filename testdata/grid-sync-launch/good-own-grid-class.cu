// This grid_group is the program's own, and syncs only a block.
namespace mine { struct grid_group { __device__ void sync() const { __syncthreads(); } }; __device__ grid_group this_grid() { return {}; } }
__global__ void step() { mine::this_grid().sync(); }
int main() { step<<<4, 32>>>(); }
