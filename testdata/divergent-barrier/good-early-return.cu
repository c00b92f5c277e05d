// Spare threads leave, which GPUs count as arriving.
__global__ void offset(int *values, int count) {
  __shared__ int first;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  if (threadIdx.x == 0) first = values[i];
  __syncthreads(); // expect-note: divergent-barrier
  values[i] -= first;
}
int main() { int *p; cudaMalloc(&p, 512); offset<<<2, 64>>>(p, 100); return cudaDeviceSynchronize(); }
