// Each warp has storage of its own.
// needs: toolkit
#include <cub/warp/warp_store.cuh>

using Collective = cub::WarpStore<int, 4, cub::WARP_STORE_TRANSPOSE>;

__global__ void twice(const int *in, int *out) {
  __shared__ Collective::TempStorage storage[4];
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  Collective(storage[threadIdx.x / 32]).Store(out + 512 + threadIdx.x / 32 * 128, own);
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
