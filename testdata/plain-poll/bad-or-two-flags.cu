// The loop needs both flags, and only one of them is volatile.
__global__ void wait(volatile int *a, int *b, int *out) {
  while (!*a || !*b) {} // expect: plain-poll
  *out = 1;
}
