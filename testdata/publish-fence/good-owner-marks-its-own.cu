// Each mark is read by the thread that set it.
__global__ void mark(volatile int *state, float *value, int rounds) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  for (int r = 0; r < rounds; r++) {
    if (state[v] == 0) {
      value[v] = value[v] * 0.5f;
      if (value[v] < 1)
        state[v] = 1;
    }
  }
}

__global__ void mark2(volatile int *state, float *value, float *out, int n) {
  for (int v = blockIdx.x * blockDim.x + threadIdx.x; v < n; v += gridDim.x * blockDim.x) {
    value[v] = v;
    if (v % 3)
      state[v] = 1;
  }
  for (int v = blockIdx.x * blockDim.x + threadIdx.x; v < n; v += gridDim.x * blockDim.x)
    if (state[v])
      out[v] = value[v];
}
