// A barrier stands between the sort and the next use of its storage.
// needs: toolkit
#include <cub/block/block_merge_sort.cuh>

using Collective = cub::BlockMergeSort<int, 128, 4>;
struct Less { __device__ bool operator()(int a, int b) const { return a < b; } };

__global__ void twice(const int *in, int *out) {
  __shared__ union { Collective::TempStorage sorting; int plain[128]; } stages;
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  Collective(stages.sorting).Sort(own, Less());
  __syncthreads();
  stages.plain[threadIdx.x] = own[0];
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
