// The indices may be a permutation.
__global__ void scat(const unsigned *in, int *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    bins[in[i]]++; // expect-note: global-race
}
// gap: data
