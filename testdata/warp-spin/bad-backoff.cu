// Sleeping between attempts does not let the holder out of the loop.
__device__ void take(unsigned *word) {
  unsigned ns = 8;
  while (atomicCAS(word, 0, 1) == 1) { // expect: warp-spin
    __nanosleep(ns);
    if (ns < 256) ns *= 2;
  }
  __threadfence();
}
__global__ void add(unsigned *word, float *sum, const float *in) {
  take(word);
  *sum += in[threadIdx.x];
  __threadfence();
  atomicExch(word, 0);
}
