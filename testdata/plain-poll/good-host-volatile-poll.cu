// The host polls through a volatile pointer, and queries the stream so that the kernel starts.
__global__ void finish(volatile int *done) { *done = 1; }

int main() {
  int *mapped;
  cudaHostAlloc(&mapped, sizeof(int), cudaHostAllocMapped);
  volatile int *done = mapped;
  *done = 0;
  finish<<<1, 1>>>(mapped);
  while (*done == 0 && cudaStreamQuery(0) == cudaErrorNotReady) {}
  return cudaDeviceSynchronize() != cudaSuccess;
}
