// The flag is volatile, but the helper takes a plain pointer.
__device__ volatile int phase;

static __device__ void await(const int *word, int value) {
  while (*word != value) {} // expect: plain-poll
}

__global__ void staged(int *out) {
  if (threadIdx.x) return;
  await(const_cast<int *>(&phase), blockIdx.x);
  out[blockIdx.x] = 1;
  phase = blockIdx.x + 1;
}
