// No launch gives the block's shape, and the rows of the tile show that it is 8 by 8.
extern "C" __global__ void transpose(const float *in, float *out) {
  __shared__ float tile[32][8];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 8 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 8 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
