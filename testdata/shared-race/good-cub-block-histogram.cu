// A barrier stands between the counting and the reading of the bins.
// needs: toolkit
#include <cub/block/block_histogram.cuh>

using Collective = cub::BlockHistogram<int, 128, 4, 64, cub::BLOCK_HISTO_ATOMIC>;

__global__ void twice(const int *in, int *out) {
  __shared__ Collective::TempStorage storage;
  __shared__ unsigned bins[64];
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  Collective(storage).Histogram(own, bins);
  __syncthreads();
  own[0] = bins[threadIdx.x % 64];
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
