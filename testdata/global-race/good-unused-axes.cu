// The other axes only seed a number, or make a rank that suits any shape.
__global__ void noise(unsigned *out, int n) {
  unsigned seed = threadIdx.x ^ threadIdx.y << 10 ^ blockIdx.y << 20;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = seed *= 69069;
}

__global__ void fetch(int *next, int *out) {
  __shared__ int base, scratch[1024];
  scratch[threadIdx.y * blockDim.x + threadIdx.x] = 1;
  if (threadIdx.x == 0)
    base = atomicAdd(next, 256);
  __syncthreads();
  out[base + threadIdx.x] = scratch[0];
}
