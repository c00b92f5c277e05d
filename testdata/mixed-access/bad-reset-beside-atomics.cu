// One thread clears the sum while other blocks add to it.
// confirm: race mixed-access
__global__ void count(int *total) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *total = 0; // expect: mixed-access
  atomicAdd(total, 1);
}
int main() { int *p; cudaMalloc(&p, 4); count<<<4, 64>>>(p); return cudaDeviceSynchronize(); }
