// With 64 stripes, the lanes of one warp all have different locks.
__global__ void add(int *locks, int *sums, int stripes) {
  const int s = (blockIdx.x * blockDim.x + threadIdx.x) % stripes;
  while (atomicCAS(locks + s, 0, 1)) {}
  __threadfence();
  sums[s]++;
  __threadfence();
  atomicExch(locks + s, 0);
}
int main() { int *p; cudaMalloc(&p, 512); add<<<8, 128>>>(p, p + 64, 64); }
