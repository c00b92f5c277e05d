// The mask is a ballot of the branch's own test.
__global__ void pairs(int *values) {
  int own = values[threadIdx.x];
  unsigned mask = __ballot_sync(0xffffffff, threadIdx.x < 16);
  if (threadIdx.x < 16) own += __shfl_xor_sync(mask, own, 1);
  values[threadIdx.x] = own;
}
int main() { int *p; cudaMalloc(&p, 128); pairs<<<1, 32>>>(p); return cudaDeviceSynchronize(); }
