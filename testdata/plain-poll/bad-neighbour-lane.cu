// The poll is plain, and its writer is a lane of the same warp. Each needs its own fix.
__global__ void domino(int *fallen) {
  const int t = threadIdx.x;
  if (t != 0)
    while (fallen[t - 1] == 0) {} // expect: plain-poll, warp-spin
  fallen[t] = 1;
}

void topple(int *fallen) { domino<<<1, 32>>>(fallen); }
