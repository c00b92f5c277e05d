// An inner loop gathers the plain flags, and the outer one repeats until all are set.
__global__ void gather(int *flags, int n) {
  bool all;
  do { // expect: plain-poll
    all = true;
    for (int i = 0; i < n; i++) all &= flags[i] != 0;
  } while (!all);
}
