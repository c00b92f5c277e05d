// The threads that return do nothing more, however the test is spelled.
__global__ void shift(const int *in, int *out, int columns, int rows) {
  __shared__ int first[16];
  int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  if (column >= columns || row >= rows)
    return;
  if (threadIdx.x == 0)
    first[threadIdx.y] = in[row * columns + column];
  __syncthreads();
  out[row * columns + column] = first[threadIdx.y];
}

void run(const int *in, int *out) { shift<<<dim3(3, 2), dim3(16, 16)>>>(in, out, 40, 21); }
