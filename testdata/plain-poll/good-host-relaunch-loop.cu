// The host reads the managed flag only after it has synchronised in that turn.
__global__ void step(int *level, bool *again) {
  *again = ++*level < 5;
}

int main() {
  int *level;
  bool *again;
  cudaMallocManaged(&level, sizeof(int));
  cudaMallocManaged(&again, sizeof(bool));
  *level = 0;
  do {
    step<<<1, 1>>>(level, again);
    if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  } while (*again);
  return *level != 5;
}
