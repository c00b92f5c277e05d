// The halves swap each turn, so one barrier does.
__global__ void scan(int *values) {
  __shared__ int cells[2][128];
  int in = 0;
  cells[in][threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  for (unsigned step = 1; step < 128; step *= 2, in ^= 1) {
    cells[in ^ 1][threadIdx.x] = cells[in][threadIdx.x] + (threadIdx.x >= step ? cells[in][threadIdx.x - step] : 0);
    __syncthreads();
  }
  values[threadIdx.x] = cells[in][threadIdx.x];
}
int main() { int *p; cudaMalloc(&p, 512); scan<<<1, 128>>>(p); return cudaDeviceSynchronize(); }
