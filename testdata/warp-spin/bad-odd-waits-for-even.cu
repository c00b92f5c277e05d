// Odd lanes spin in one branch for a store that even lanes make in the other.
__global__ void pair_up(volatile int *mail, const int *in, int *out) {
  const unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id % 2 == 1) {
    while (mail[id / 2] == 0) { // expect: warp-spin
    }
    out[id / 2] = mail[id / 2] + in[id];
  } else {
    mail[id / 2] = in[id] | 1;
  }
}
