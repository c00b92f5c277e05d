// Only thread 0 fences in the loop. The others go round with nothing to force a reload.
__global__ void await_upload(int *uploaded, int *out) {
  while (*uploaded == 0) { // expect: plain-poll
    if (threadIdx.x == 0)
      __threadfence();
  }
  out[threadIdx.x] = 1;
}
