// `width` is at most the size of the block.
__global__ void scale(float *rows, int length, int width) {
  int warps = width / 32;
  float *row = rows + (blockIdx.x * (blockDim.x / 32 / warps) + threadIdx.x / 32 / warps) * length;
  if (threadIdx.x % width < length)
    row[threadIdx.x % width] *= 2;
}
