// With one block, its barrier is enough.
__global__ void relax(float *cells, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float mean = i > 0 && i < n - 1 ? (cells[i - 1] + cells[i + 1]) / 2 : 1;
  __syncthreads();
  if (i < n) cells[i] = mean;
}
int main() { float *p; cudaMalloc(&p, 1024); relax<<<1, 256>>>(p, 256); return cudaDeviceSynchronize(); }
