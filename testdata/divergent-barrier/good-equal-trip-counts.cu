// The bound is rounded down to the step, and the thread's index cancels in the second loop.
__global__ void sweep(float *values, int count) {
  for (int i = threadIdx.x; i < count / 128 * 128; i += 128) { values[i] += 1; __syncthreads(); }
  for (int i = threadIdx.x; i < count * 128 + threadIdx.x; i += 128) __syncthreads();
}
void run(float *values, int count) { sweep<<<1, 128>>>(values, count); }
