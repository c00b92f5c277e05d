// The wait gives up in the end, but the plain load may keep it from ever seeing the flag.
__global__ void wait(int *flag, int *timed_out) {
  int spins = 0;
  while (*flag == 0) { // expect: plain-poll
    if (++spins > 1000000) { *timed_out = 1; break; }
  }
}
