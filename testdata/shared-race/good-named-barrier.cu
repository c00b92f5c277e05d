// A named barrier hands the tile from one warp to the other.
__global__ void pass(int *out) {
  __shared__ int tile[32];
  if (threadIdx.x < 32) {
    tile[threadIdx.x] = threadIdx.x;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[threadIdx.x - 32] = tile[63 - threadIdx.x];
  }
}
int main() { int *p; cudaMalloc(&p, 128); pass<<<1, 64>>>(p); return cudaDeviceSynchronize(); }
