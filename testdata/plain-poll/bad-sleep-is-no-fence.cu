// Backing off makes the loop cheaper, but the load is still weak.
__global__ void lookback(int *status) {
  if (threadIdx.x != 0) return;
  int &previous = status[blockIdx.x];
  for (unsigned ns = 8; previous == 0; ns = min(ns * 2, 256u)) // expect: plain-poll
    __nanosleep(ns);
  atomicExch(&status[blockIdx.x + 1], 1);
}
