// The last turn is taken by some warps alone.
// confirm: divergence|hang divergent-barrier
__global__ void shift(int *values, int *out, int count) {
  __shared__ int first;
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    if (threadIdx.x == 0) first = values[i];
    __syncthreads(); // expect: divergent-barrier
    values[i] -= first;
    __syncthreads();
  }
  out[threadIdx.x] = count;
}
int main() { int *p; cudaMalloc(&p, 2048); shift<<<1, 128>>>(p, p + 256, 192); return cudaDeviceSynchronize(); }
