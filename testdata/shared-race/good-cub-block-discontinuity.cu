// A barrier stands between two uses of the storage.
// needs: toolkit
#include <cub/block/block_discontinuity.cuh>

using Collective = cub::BlockDiscontinuity<int, 128>;
struct Differ { __device__ int operator()(int a, int b) const { return a != b; } };

__global__ void twice(const int *in, int *out) {
  __shared__ Collective::TempStorage storage;
  int own[4], more[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  Collective(storage).FlagHeads(more, own, Differ());
  __syncthreads();
  Collective(storage).FlagHeads(own, more, Differ());
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
