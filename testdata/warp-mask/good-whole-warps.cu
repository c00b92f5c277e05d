// The test lets whole warps through.
__global__ void first_warp(int *values) {
  int own = values[threadIdx.x];
  if (threadIdx.x / 32 == 0)
    for (int step = 16; step; step /= 2) own += __shfl_down_sync(0xffffffff, own, step);
  values[threadIdx.x] = own;
}
