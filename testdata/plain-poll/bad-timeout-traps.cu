// The time-out traps, so the wait still depends on the plain load.
__global__ void wait(int *flag) {
  const long long start = clock64();
  while (!*flag) // expect: plain-poll
    if (clock64() - start > 1000000000) __trap();
}
