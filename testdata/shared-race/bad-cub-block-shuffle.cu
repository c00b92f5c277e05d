// The storage is used again while other warps still read it.
// needs: toolkit
#include <cub/block/block_shuffle.cuh>

using Collective = cub::BlockShuffle<int, 128>;

__global__ void twice(const int *in, int *out) {
  __shared__ Collective::TempStorage storage;
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  Collective(storage).Rotate(own[0], own[1]);
  Collective(storage).Rotate(own[1], own[2]); // expect: shared-race
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
