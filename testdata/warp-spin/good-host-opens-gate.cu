// All lanes wait, but for the host.
__global__ void after_gate(const volatile int *gate, int *out) {
  while (*gate == 0) {}
  out[threadIdx.x] = threadIdx.x;
}

int main() {
  int *gate, *out;
  cudaHostAlloc(&gate, sizeof *gate, cudaHostAllocMapped);
  cudaMalloc(&out, 64 * sizeof *out);
  *gate = 0;
  after_gate<<<1, 64>>>(gate, out);
  *static_cast<volatile int *>(gate) = 1;
  return cudaDeviceSynchronize() != cudaSuccess;
}
