// The grid is as large as the GPU.
__global__ void step(unsigned *arrived) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (*(volatile unsigned *)arrived < gridDim.x) {}
  }
  __syncthreads();
}
int main() {
  int multiprocessors;
  unsigned *p;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  cudaMalloc(&p, 4);
  cudaMemset(p, 0, 4);
  step<<<multiprocessors, 64>>>(p);
  return cudaDeviceSynchronize();
}
