// No launch gives the block's shape. Each tile shows that it is 8 by 8, whatever the sizes are.
extern "C" __global__ void in_a_loop(const float *in, float *out, int frames) {
  __shared__ float tile[8][8];
  int cell = threadIdx.y * 8 + threadIdx.x;
  for (int frame = 0; frame < frames; frame++) {
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 8 * frames + frame * 8 + threadIdx.x];
    __syncthreads();
    out[frame * 64 + cell] = tile[threadIdx.x][threadIdx.y];
    __syncthreads();
  }
}

extern "C" __global__ void with_two_buffers(const float *in, float *out, int frames) {
  __shared__ float tiles[2][8][8];
  int cell = threadIdx.y * 8 + threadIdx.x;
  for (int frame = 0; frame < frames; frame++) {
    tiles[frame % 2][threadIdx.y][threadIdx.x] = in[threadIdx.y * 8 * frames + frame * 8 + threadIdx.x];
    __syncthreads();
    out[frame * 64 + cell] = tiles[frame % 2][threadIdx.x][threadIdx.y];
  }
}

extern "C" __global__ void flat_after_a_return(const float *in, float *out, int frames) {
  __shared__ float tile[64];
  int cell = threadIdx.y * 8 + threadIdx.x;
  if (blockIdx.x >= frames)
    return;
  tile[cell] = in[threadIdx.y * 8 * frames + blockIdx.x * 8 + threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 64 + cell] = tile[63 - cell];
}

extern "C" __global__ void at_an_edge(const float *in, float *out, int width) {
  __shared__ float tile[64];
  int column = blockIdx.x * 8 + threadIdx.x;
  if (column < width)
    tile[threadIdx.y * 8 + threadIdx.x] = in[threadIdx.y * width + column];
  __syncthreads();
  if (column < width)
    out[threadIdx.y * width + column] = tile[(7 - threadIdx.y) * 8 + threadIdx.x];
}
