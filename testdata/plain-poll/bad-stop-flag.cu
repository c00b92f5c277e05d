// The worker does work of its own in each turn, but never reloads the flag that the host sets.
struct Control { int stop; };

__global__ void burn(const Control *control, float *result) {
  float x = threadIdx.x;
  while (!control->stop) { // expect: plain-poll
    x = x * 0.999f + 1.0f;
  }
  result[threadIdx.x] = x;
}

int main() {
  Control *control;
  float *result;
  cudaHostAlloc(&control, sizeof *control, cudaHostAllocMapped);
  cudaMalloc(&result, 32 * sizeof(float));
  control->stop = 0;
  burn<<<1, 32>>>(control, result);
  *(volatile int *)&control->stop = 1;
  return cudaDeviceSynchronize() != cudaSuccess;
}
