// Both sides of the branch on the plain mode reread the flag properly.
__global__ void wait(int *flag, const int *mode) {
  while (true) {
    const int v = *mode ? atomicOr(flag, 0) : __ldcv(flag);
    if (v) break;
  }
}
