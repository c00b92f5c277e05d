// Block 0 reads the other blocks' parts after a barrier of its own.
// confirm: race cross-block-race
__global__ void total(int *parts, int *sum) {
  if (threadIdx.x == 0) parts[blockIdx.x] = blockIdx.x + 1;
  __syncthreads();
  if (blockIdx.x == 0 && threadIdx.x < gridDim.x) atomicAdd(sum, parts[threadIdx.x]); // expect: cross-block-race
}
int main() { int *p; cudaMalloc(&p, 256); total<<<8, 32>>>(p + 1, p); return cudaDeviceSynchronize(); }
