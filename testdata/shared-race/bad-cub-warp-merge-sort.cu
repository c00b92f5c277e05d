// All warps use the storage of the first.
// needs: toolkit
#include <cub/warp/warp_merge_sort.cuh>

using Collective = cub::WarpMergeSort<int, 4>;
struct Less { __device__ bool operator()(int a, int b) const { return a < b; } };

__global__ void twice(const int *in, int *out) {
  __shared__ Collective::TempStorage storage[4];
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = in[threadIdx.x * 4 + i];
  Collective(storage[0]).Sort(own, Less()); // expect: shared-race
  out[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

void start(const int *in, int *out) { twice<<<1, 128>>>(in, out); }
