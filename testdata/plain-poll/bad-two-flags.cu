// Neither flag is volatile, and both are written by the host.
__global__ void wait(const int *go, const int *cancel, int *out) {
  while (!*go && !*cancel) {} // expect: plain-poll
  *out = 1;
}
