// These GPUs run a warp in step.
// flags: -arch=sm_60
__global__ void rotate(int *values) {
  __shared__ volatile int cells[32];
  cells[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = cells[(threadIdx.x + 1) % 32];
}
void run(int *values) { rotate<<<1, 32>>>(values); }
