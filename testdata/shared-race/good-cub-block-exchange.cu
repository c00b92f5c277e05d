// A barrier stands between two uses of the storage.
// needs: toolkit
#include <cub/block/block_exchange.cuh>

using Collective = cub::BlockExchange<int, 128, 4>;

__global__ void twice(const int *in, int *out) {
  __shared__ Collective::TempStorage storage;
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  Collective(storage).BlockedToStriped(own, own);
  __syncthreads();
  Collective(storage).BlockedToStriped(own, own);
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
