// The lambda captures the value of the flag and not its address.
template <class Pred> __device__ void spin_until(Pred done) {
  while (!done()) {} // expect: plain-poll
}

__global__ void gated(volatile int *gate, int *out) {
  spin_until([open = *gate] { return open != 0; });
  out[threadIdx.x] = 1;
}
