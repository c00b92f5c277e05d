// Half the warp goes round the shuffle, and on.
// confirm: divergence|hang warp-mask
__global__ void pairs(int *values) {
  int own = values[threadIdx.x];
  if (threadIdx.x < 16) own += __shfl_xor_sync(0xffffffff, own, 1); // expect: warp-mask
  values[threadIdx.x] = own;
}
int main() { int *p; cudaMalloc(&p, 128); pairs<<<1, 32>>>(p); return cudaDeviceSynchronize(); }
