// Each block has its own row of bins.
__global__ void tally(const unsigned char *in, int *bins) {
  atomicAdd_block(&bins[blockIdx.x * 256 + in[blockIdx.x * blockDim.x + threadIdx.x]], 1);
}
int main() { int *p; cudaMalloc(&p, 8192); cudaMemset(p, 0, 8192); tally<<<4, 32>>>((unsigned char *)(p + 1024), p); return cudaDeviceSynchronize(); }
