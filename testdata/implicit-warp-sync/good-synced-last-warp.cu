// Each step reads, meets, writes and meets.
__global__ void reduce(int *out) {
  __shared__ int cells[64];
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  for (int step = 32; step; step /= 2) {
    int sum = cells[threadIdx.x] + cells[threadIdx.x + step];
    __syncwarp();
    cells[threadIdx.x] = sum;
    __syncwarp();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = cells[0];
}
int main() { int *p; cudaMalloc(&p, 8); reduce<<<2, 64>>>(p); return cudaDeviceSynchronize(); }
