// The next turn overwrites the tile while slow threads still read it.
// confirm: race shared-race
__global__ void sum_tiles(const int *in, int *out, int tiles) {
  __shared__ int tile[64];
  int sum = 0;
  for (int t = 0; t < tiles; t++) {
    tile[threadIdx.x] = in[t * 64 + threadIdx.x]; // expect: shared-race
    __syncthreads();
    for (int k = 0; k < 64; k++) sum += tile[k];
  }
  out[threadIdx.x] = sum;
}
int main() { int *p; cudaMalloc(&p, 2048); sum_tiles<<<1, 64>>>(p, p + 256, 4); return cudaDeviceSynchronize(); }
