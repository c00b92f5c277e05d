// Each thread counts in its own row, at a column that its block shifts.
#if __CUDACC__
__global__ void count_kinds(const int *kinds, int *out) {
  __shared__ int counts[256][4];
  int first = blockIdx.x * 4, kind = kinds[threadIdx.x], sum = 0;
  for (int i = 0; i < 4; i++) counts[threadIdx.x][i] = 0;
  if (first <= kind && kind < first + 4) counts[threadIdx.x][kind - first]++;
  __syncthreads();
  if (threadIdx.x >= 4) return;
  for (int i = 0; i < 256; i++) sum += counts[i][threadIdx.x];
  out[first + threadIdx.x] = sum;
}
#endif
