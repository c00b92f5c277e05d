// `const __restrict__` promises that the epoch never changes while the kernel runs.
__global__ void wait_for_epoch(const unsigned *__restrict__ epoch, unsigned wanted,
                               float *__restrict__ out) {
  for (; *epoch < wanted;) { // expect: plain-poll
  }
  out[threadIdx.x] = wanted;
}
