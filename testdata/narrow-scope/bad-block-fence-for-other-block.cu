// The fence reaches the writer's own block alone.
// confirm: race narrow-scope
__global__ void pass(int *data, volatile int *flag, int *out) {
  if (blockIdx.x == 0) {
    *data = 7;
    __threadfence_block(); // expect: narrow-scope
    *flag = 1;
  } else {
    while (!*flag) {}
    __threadfence();
    *out = *data;
  }
}
int main() { int *p; cudaMalloc(&p, 12); cudaMemset(p, 0, 12); pass<<<2, 1>>>(p, p + 1, p + 2); return cudaDeviceSynchronize(); }
