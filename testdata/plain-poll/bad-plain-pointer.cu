// Block 0 reads the flag through a plain pointer, so the compiler loads it once.
// confirm: hang|early-exit plain-poll
__global__ void meet(int *flag, int *out) {
  if (blockIdx.x == 0) {
    while (*flag == 0) {} // expect: plain-poll
    *out = 1;
  } else {
    const long long start = clock64();
    while (clock64() - start < 1000000) {}
    atomicExch(flag, 1);
  }
}

int main() {
  int *words;
  cudaMalloc(&words, 2 * sizeof(int));
  cudaMemset(words, 0, 2 * sizeof(int));
  meet<<<2, 1>>>(words, words + 1);
  return cudaDeviceSynchronize() != cudaSuccess;
}
