// The loop counts its turns for statistics.
__global__ void wait(int *flag, unsigned long long *spins) {
  unsigned long long n = 0;
  while (*flag == 0) n++; // expect: plain-poll
  *spins = n;
}
