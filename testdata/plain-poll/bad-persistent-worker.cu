// The worker goes round until a plain flag stops it, and draws work by an atomic.
__global__ void serve(const bool *quit, int *next, int *out, int n) {
  while (!*quit) { // expect: plain-poll
    const int job = atomicAdd(next, 1);
    out[job % n] = job;
  }
}
