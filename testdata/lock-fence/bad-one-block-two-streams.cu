// Each launch is one thread, but two streams run the kernel at once.
__device__ int lock;
__device__ int count;

__global__ void increment() {
  while (atomicCAS(&lock, 0, 1) != 0) {}
  count++; // expect: lock-fence
  atomicExch(&lock, 0);
}

int main() {
  cudaStream_t streams[2];
  for (auto &s : streams) cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
  for (int i = 0; i < 50; ++i) increment<<<1, 1, 0, streams[i % 2]>>>();
  return cudaDeviceSynchronize() != cudaSuccess;
}
