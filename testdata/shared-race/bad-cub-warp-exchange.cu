// All warps use the storage of the first.
// needs: toolkit
#include <cub/warp/warp_exchange.cuh>

using Collective = cub::WarpExchange<int, 4>;

__global__ void twice(const int *in, int *out) {
  __shared__ Collective::TempStorage storage[4];
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  Collective(storage[0]).BlockedToStriped(own, own); // expect: shared-race
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
