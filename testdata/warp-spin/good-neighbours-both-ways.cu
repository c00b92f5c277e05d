// Each lane publishes and then reads both neighbours' flags, with atomics that add nothing.
__global__ void step(int *flags, int round) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x + 1;
  atomicExch(&flags[id], round);
  while (atomicAdd(&flags[id - 1], 0) != round) {}
  while (atomicAdd(&flags[id + 1], 0) != round) {}
}
