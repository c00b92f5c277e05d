// Each turn announces the data of the turn before.
__global__ void later(float *data, int *count, float *out, int steps) {
  for (int s = 0; s < steps; s++) {
    if (blockIdx.x == 0) {
      if (threadIdx.x == 0) {
        if (s > 0)
          atomicAdd(count, 1); // expect: publish-fence
        data[s] = s;
      }
    } else if (threadIdx.x == 0 && s + 1 < steps) {
      while (*(volatile int *)count <= s) {
      }
      __threadfence();
      out[blockIdx.x * steps + s] = data[s];
    }
  }
}
