// Each block fences before it counts itself.
__device__ unsigned arrived;
__global__ void total(int *parts, int *sum) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = blockIdx.x + 1;
    __threadfence();
    is_last = atomicInc(&arrived, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x) atomicAdd(sum, parts[threadIdx.x]);
}
int main() { int *p; cudaMalloc(&p, 256); total<<<8, 32>>>(p + 1, p); return cudaDeviceSynchronize(); }
