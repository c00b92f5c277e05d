// The flag is volatile, but it is read once, before the loop.
// confirm: hang|early-exit plain-poll
__device__ volatile int ready;

__global__ void rendezvous(int *out) {
  if (blockIdx.x == 1) {
    const long long until = clock64() + 1000000;
    while (clock64() < until) {}
    ready = 1;
    return;
  }
  int is_ready = ready;
  while (!is_ready) {} // expect: plain-poll
  *out = 1;
}

int main() {
  int *out;
  cudaMalloc(&out, sizeof(int));
  rendezvous<<<2, 1>>>(out);
  return cudaDeviceSynchronize() != cudaSuccess;
}
