// The lanes read one that is not in the mask.
// confirm: divergence warp-mask
__global__ void spread(int *values) {
  if (threadIdx.x < 16) values[threadIdx.x] = __shfl_sync(0xffff, values[threadIdx.x], 31); // expect: warp-mask
}
int main() { int *p; cudaMalloc(&p, 128); spread<<<1, 32>>>(p); return cudaDeviceSynchronize(); }
