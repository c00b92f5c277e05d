// The sync is in a destructor that the kernel never names.
#include <cooperative_groups.h>

class Phase {
  cooperative_groups::grid_group grid_ = cooperative_groups::this_grid();

public:
  __device__ size_t rank() const { return grid_.thread_rank(); }
  __device__ ~Phase() { grid_.sync(); }
};

__global__ void fill_then_read(int *a, int *b) {
  {
    Phase fill;
    a[fill.rank()] = 1;
  }
  b[blockIdx.x * blockDim.x + threadIdx.x] = a[0];
}

void run(int *a, int *b) { fill_then_read<<<2, 32>>>(a, b); } // expect: grid-sync-launch
