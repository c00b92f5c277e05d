// Each loop tests memory that its own body changes, once directly and once through a call.
__device__ void halve(float *x) { *x *= 0.5f; }

__global__ void normalise(unsigned *numbers, float *scales, int *steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  steps[i] = 0;
  while (numbers[i] > 1) {
    numbers[i] = numbers[i] & 1 ? 3 * numbers[i] + 1 : numbers[i] / 2;
    steps[i]++;
  }
  float *mine = scales + i;
  while (scales[i] > 1.f) halve(mine);
}
