// The loop counts its turns in memory, through another pointer.
__global__ void wait(int *flag, int *ticks) {
  do ticks[threadIdx.x]++; // expect: plain-poll
  while (flag[0] != 1);
}
