// The masks work for the lengths that these kernels are meant for.
__global__ void bitonic(int *v, int n) {
  extern __shared__ int s[];
  int t = threadIdx.x;
  for (int i = t; i < n; i += blockDim.x)
    s[i] = v[i];
  __syncthreads();
  for (int k = 2; k <= n; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      for (int i = t; i < n; i += blockDim.x) {
        int o = i ^ j;
        if (o > i && (s[i] > s[o]) == !(i & k)) {
          int x = s[i];
          s[i] = s[o];
          s[o] = x;
        }
      }
      __syncthreads();
    }
  for (int i = t; i < n; i += blockDim.x)
    v[i] = s[i];
}

__global__ void ring(float *v, int size) {
  extern __shared__ float e[];
  e[(threadIdx.x + 5) & (size - 1)] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = e[threadIdx.x];
}
// gap: branch, shape
