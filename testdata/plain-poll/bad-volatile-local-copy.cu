// The local is volatile, but the load that fills it is plain.
__global__ void wait_for_peer(int *signal, int *out) {
  volatile int seen;
  do seen = *signal; while (seen == 0); // expect: plain-poll
  out[threadIdx.x] = seen;
}
