// The winner releases inside the loop's body, and the loop ends on a flag.
// flags: -arch=sm_60
__global__ void histogram(const unsigned char *pixels, int *locks, long long *bins) {
  const int bin = pixels[blockIdx.x * blockDim.x + threadIdx.x];
  bool done = false;
  do {
    if (atomicCAS(&locks[bin], 0, 1) == 0) {
      __threadfence();
      bins[bin]++;
      done = true;
      __threadfence();
      atomicExch(&locks[bin], 0);
    }
  } while (!done);
}
