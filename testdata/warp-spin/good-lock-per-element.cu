// Each thread locks the element at its own index. Its rivals are in another launch.
__global__ void add(int *locks, float *y, const float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    while (atomicCAS(locks + i, 0, 1)) {}
    __threadfence();
    y[i] += x[i];
    __threadfence();
    atomicExch(locks + i, 0);
  }
}
