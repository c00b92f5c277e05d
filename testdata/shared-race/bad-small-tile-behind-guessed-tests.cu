// Each kernel lacks a barrier. That a guessed block or size overruns the array does not hide it.
extern "C" __global__ void in_a_loop(const float *in, float *out, int frames) {
  __shared__ float tile[8][8];
  int cell = threadIdx.y * 8 + threadIdx.x;
  for (int frame = 0; frame < frames; frame++) {
    tile[threadIdx.y][threadIdx.x] = in[frame * 64 + cell];
    __syncthreads();
    out[frame * 64 + cell] = tile[threadIdx.x][threadIdx.y]; // expect: shared-race
  }
}

extern "C" __global__ void bounded_by_an_argument(const float *in, float *out, int used) {
  __shared__ float table[2][8];
  if (threadIdx.x < used)
    table[0][threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = table[0][0]; // expect: shared-race
  __syncthreads();
}

extern "C" __global__ void with_as_many_layers_as_fit(const float *in, float *out, int layers) {
  __shared__ float stack[2 * 256];
  for (int layer = 0; layer < layers; layer++)
    stack[layer * 256 + threadIdx.x] = in[layer * 256 + threadIdx.x];
  out[threadIdx.x] = stack[threadIdx.x / 2]; // expect: shared-race
  __syncthreads();
}
