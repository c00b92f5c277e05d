// The data and its flag are one word.
__global__ void scan(unsigned long long *links) {
  if (threadIdx.x) return;
  unsigned long long seen = 1ULL << 32;
  if (blockIdx.x) do seen = *(volatile unsigned long long *)&links[blockIdx.x - 1]; while (!(seen >> 32));
  atomicExch(&links[blockIdx.x], seen + 1);
}
