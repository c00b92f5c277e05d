// All lanes call with a mask of the lower half.
// confirm: divergence|hang|launch-failure warp-mask
__global__ void vote(unsigned *values) {
  values[threadIdx.x] = __ballot_sync(0x0000ffff, values[threadIdx.x] > 0); // expect: warp-mask
}
int main() { unsigned *p; cudaMalloc(&p, 128); vote<<<1, 32>>>(p); return cudaDeviceSynchronize(); }
