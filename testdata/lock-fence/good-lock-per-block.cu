// Each block has its own lock and its own sum in global memory, so block fences are enough.
__global__ void add(int *locks, int *sums) {
  if (threadIdx.x % 32) return;
  while (atomicCAS(locks + blockIdx.x, 0, 1)) {}
  __threadfence_block();
  sums[blockIdx.x] += threadIdx.x;
  __threadfence_block();
  atomicExch(locks + blockIdx.x, 0);
}
int main() { int *p; cudaMalloc(&p, 64); add<<<8, 128>>>(p, p + 8); }
