// The storage is used again while other warps still read it.
// needs: toolkit
#include <cub/block/block_scan.cuh>

using Collective = cub::BlockScan<int, 128>;

__global__ void twice(const int *in, int *out) {
  __shared__ union { Collective::TempStorage scanning; int plain[128]; } stages;
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  Collective(stages.scanning).InclusiveSum(own, own);
  stages.plain[threadIdx.x] = own[0]; // expect: shared-race
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
