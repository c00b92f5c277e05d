// Whole warps take part.
// needs: toolkit
#include <cub/warp/warp_scan.cuh>

using Collective = cub::WarpScan<int>;

__global__ void twice(const int *in, int *out) {
  __shared__ Collective::TempStorage storage[4];
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  if (threadIdx.x < 64) Collective(storage[threadIdx.x / 32]).InclusiveSum(own[0], own[0]);
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
