// Each flag in turn is polled with a plain load.
__global__ void gather(int *flags, int n) {
  for (int i = 0; i < n;) // expect: plain-poll
    if (flags[i]) i++;
}
