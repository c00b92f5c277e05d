// The fence stands on the wrong side of the flag.
// confirm: race publish-fence
__global__ void pass(int *data, int *flag, int *out) {
  if (blockIdx.x == 0) {
    *data = 7;
    atomicExch(flag, 1); // expect: publish-fence
    __threadfence();
  } else {
    while (atomicAdd(flag, 0) == 0) {}
    __threadfence();
    *out = *data;
  }
}
int main() { int *p; cudaMalloc(&p, 12); cudaMemset(p, 0, 12); pass<<<2, 1>>>(p, p + 1, p + 2); return cudaDeviceSynchronize(); }
