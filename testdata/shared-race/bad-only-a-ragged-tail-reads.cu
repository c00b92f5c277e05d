// Round sizes never come to the read.
__global__ void __launch_bounds__(128) tail(const int *ids, int *out, int n) {
  __shared__ int kept[128];
  kept[threadIdx.x] = ids[threadIdx.x];
  if (n % 2)
    out[threadIdx.x] = kept[127 - threadIdx.x]; // expect: shared-race
}
