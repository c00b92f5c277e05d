// More threads than bins.
__global__ void hist(const unsigned *in, int *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    bins[in[i] % 64]++; // expect: global-race
}
