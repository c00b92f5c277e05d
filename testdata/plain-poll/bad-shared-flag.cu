// Warp 0 polls a plain `__shared__` flag that warp 1 sets.
// confirm: hang|early-exit plain-poll
__global__ void late_start(int *out) {
  __shared__ int go;
  if (threadIdx.x == 0) go = 0;
  __syncthreads();

  if (threadIdx.x < 32) {
    do {} while (go != 1); // expect: plain-poll
    out[threadIdx.x] = 7;
  } else if (threadIdx.x == 32) {
    for (long long t0 = clock64(); clock64() < t0 + 500000;) {}
    atomicExch(&go, 1);
  }
}

int main() {
  int *out;
  cudaMalloc(&out, 32 * sizeof(int));
  late_start<<<1, 64>>>(out);
  return cudaDeviceSynchronize() != cudaSuccess;
}
