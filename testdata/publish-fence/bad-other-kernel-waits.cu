// The consumer is a kernel on another stream.
// confirm: race publish-fence
__global__ void produce(int *data, int *flag) {
  *data = 7;
  atomicExch(flag, 1); // expect: publish-fence
}
__global__ void consume(const int *data, int *flag, int *out) {
  while (!atomicAdd(flag, 0)) {}
  __threadfence();
  *out = *data;
}
int main() {
  int *p;
  cudaStream_t a, b;
  cudaMalloc(&p, 12);
  cudaMemset(p, 0, 12);
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  produce<<<1, 1, 0, a>>>(p, p + 1);
  consume<<<1, 1, 0, b>>>(p, p + 1, p + 2);
  return cudaDeviceSynchronize();
}
