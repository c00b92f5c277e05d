// The storage is used again while other warps still read it.
// needs: toolkit
#include <cub/block/block_load.cuh>

using Collective = cub::BlockLoad<int, 128, 4, cub::BLOCK_LOAD_TRANSPOSE>;

__global__ void twice(const int *in, int *out) {
  __shared__ Collective::TempStorage storage;
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  Collective(storage).Load(in + 512, own);
  Collective(storage).Load(in + 1024, own); // expect: shared-race
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
