// The bins are cleared while other warps count into them.
// confirm: race shared-race
// allow: mixed-access
__global__ void tally(const unsigned *in, int *out) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  atomicAdd(&bins[in[threadIdx.x] % 64], 1); // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}
int main() { int *p; cudaMalloc(&p, 512); cudaMemset(p, 0, 512); tally<<<1, 64>>>((unsigned *)p, p + 64); return cudaDeviceSynchronize(); }
