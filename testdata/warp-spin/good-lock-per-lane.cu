// Each lane has its own lock, so its rivals are in other warps.
__global__ void column_sums(const float *rows, float *sums, int *locks) {
  const int lane = threadIdx.x % 32;
  const float v = rows[blockIdx.x * blockDim.x + threadIdx.x];
  while (atomicCAS(locks + lane, 0, 1)) {}
  __threadfence();
  sums[lane] += v;
  __threadfence();
  atomicExch(locks + lane, 0);
}
