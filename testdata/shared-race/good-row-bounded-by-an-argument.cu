// The block is wider than the tile, and `used`, which is at most 8, keeps the spare threads out.
__global__ void flip(const float *in, float *out, int used) {
  __shared__ float tile[8][8];
  if (threadIdx.x < used)
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * used + threadIdx.x];
  __syncthreads();
  if (threadIdx.x < used)
    out[threadIdx.y * used + threadIdx.x] = tile[7 - threadIdx.y][threadIdx.x];
}

void launch(const float *in, float *out, int used) {
  flip<<<1, dim3(32, 8)>>>(in, out, used);
}
