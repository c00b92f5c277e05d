// The block agrees on when to stop.
__global__ void settle(float *values) {
  __shared__ int is_done;
  float own = values[blockIdx.x * blockDim.x + threadIdx.x];
  do {
    __syncthreads();
    if (threadIdx.x == 0) is_done = 1;
    __syncthreads();
    if (own > 1) { own /= 2; is_done = 0; }
    __syncthreads();
  } while (!is_done);
  while (__syncthreads_or(own > 0.5f)) own /= 2;
  values[blockIdx.x * blockDim.x + threadIdx.x] = own;
}
int main() { float *p; cudaMalloc(&p, 512); cudaMemset(p, 0x41, 512); settle<<<2, 64>>>(p); return cudaDeviceSynchronize(); }
